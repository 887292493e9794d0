#include "rsa/shuffle_kernel.hpp"

#include <cstring>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "rsa/shuffle_kernel.cpp"
#define HWY_DISABLED_TARGETS (HWY_SSSE3 | HWY_SSE4)
#define HWY_WANT_AVX3_DL
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace semcortex::rsa::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::ScalableTag<double> reals;

#if HWY_TARGET == HWY_SCALAR
Index width_of_panel() { return 16; }

void panel_products(const std::int16_t* models, Index rows, const std::int16_t* panel, Index steps,
                    Index /*stretch*/, double* sums) {
  for (Index row = 0; row < rows; ++row) {
    std::int64_t row_sums[16] = {};
    for (const std::int16_t* brains = panel; brains != panel + steps * 32; brains += 32, models += 2) {
      for (Index b = 0; b < 16; ++b) row_sums[b] += models[0] * brains[2 * b] + models[1] * brains[2 * b + 1];
    }
    std::copy_n(row_sums, 16, sums + row * 16);
  }
}
#else
constexpr hn::ScalableTag<std::int32_t> wide;
constexpr hn::Repartition<std::int16_t, decltype(wide)> narrow;
using Wide = hn::Vec<decltype(wide)>;
using Narrow = hn::Vec<decltype(narrow)>;

/// As many accumulators as the registers hold.
constexpr Index vectors = HWY_TARGET <= HWY_AVX3 ? 6 : 3;

Index width_of_panel() { return vectors * static_cast<Index>(hn::Lanes(wide)); }

/// sum + a[2i] b[2i] + a[2i + 1] b[2i + 1]. On x86 it is spelt out, because Highway 1.0 does not emit
/// vpdpwssd, and GCC otherwise does all of a tile's products first and spills the sums.
HWY_INLINE Wide add_pair_products(Narrow a, Narrow b, Wide sum) {
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3_DL
  asm("vpdpwssd %2, %1, %0" : "+v"(sum.raw) : "v"(a.raw), "v"(b.raw));
#elif HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2
  Wide products;
  asm("vpmaddwd %3, %2, %1; vpaddd %1, %0, %0"
      : "+v"(sum.raw), "=&v"(products.raw)
      : "v"(a.raw), "vm"(b.raw));
#else
  Wide odd = hn::Zero(wide);
  sum = hn::ReorderWidenMulAccumulate(wide, a, b, sum, odd);
  sum = hn::RearrangeToOddPlusEven(sum, odd);
#endif
  return sum;
}

HWY_INLINE void add_widened(Wide sum, double* HWY_RESTRICT out) {
  constexpr hn::Half<decltype(wide)> half;
  double* const upper = out + hn::Lanes(reals);
  hn::StoreU(hn::Add(hn::LoadU(reals, out), hn::PromoteTo(reals, hn::LowerHalf(half, sum))), reals, out);
  hn::StoreU(hn::Add(hn::LoadU(reals, upper), hn::PromoteTo(reals, hn::UpperHalf(half, sum))), reals, upper);
}

HWY_INLINE void multiply_tile(const std::int16_t* models, Index steps, const std::int16_t* panel, Index count,
                              double* sums) {
  const auto lanes = static_cast<Index>(hn::Lanes(wide));
  Wide tile[shuffle_tile][vectors];
  for (auto& row : tile) {
    for (Wide& sum : row) sum = hn::Zero(wide);
  }
  for (const std::int16_t* const end = models + 2 * count; models != end;
       models += 2, panel += 2 * vectors * lanes) {
    for (Index r = 0; r < shuffle_tile; ++r) {
      std::int32_t two_ranks = 0;
      std::memcpy(&two_ranks, models + 2 * r * steps, sizeof(two_ranks));
      const Narrow model = hn::BitCast(narrow, hn::Set(wide, two_ranks));
      for (Index k = 0; k < vectors; ++k)
        tile[r][k] = add_pair_products(model, hn::LoadU(narrow, panel + 2 * k * lanes), tile[r][k]);
    }
  }
  for (Index r = 0; r < shuffle_tile; ++r) {
    for (Index k = 0; k < vectors; ++k) add_widened(tile[r][k], sums + (r * vectors + k) * lanes);
  }
}

void panel_products(const std::int16_t* models, Index rows, const std::int16_t* panel, Index steps,
                    Index stretch, double* sums) {
  constexpr Index cached_bytes = 20 << 10;  // The part of the panel that stays in the first-level cache.
  const Index width = width_of_panel();
  const Index parts = divide_up(steps, std::min(stretch, cached_bytes / (4 * width)));
  std::fill_n(sums, rows * width, 0.0);
  for (Index part = 0; part < parts; ++part) {
    const Index first = steps * part / parts;
    const Index count = steps * (part + 1) / parts - first;
    for (Index row = 0; row < rows; row += shuffle_tile) {
      multiply_tile(models + 2 * (row * steps + first), steps, panel + 2 * first * width, count,
                    sums + row * width);
    }
  }
}
#endif

void score_rows(const double* sums, Index rows, BrainScores brains, double* largest) {
  const auto one = hn::Set(reals, 1);
  for (Index row = 0; row < rows; ++row, sums += brains.count) {
    auto best = hn::Set(reals, largest[row]);
    for (Index b = 0; b < brains.count; b += static_cast<Index>(hn::Lanes(reals))) {
      const auto sum = hn::LoadU(reals, sums + b);
      const auto reached = hn::IfThenElseZero(hn::Ge(sum, hn::LoadU(reals, brains.observed + b)), one);
      hn::StoreU(hn::Add(hn::LoadU(reals, brains.at_least + b), reached), reals, brains.at_least + b);
      const auto scaled = hn::Mul(sum, hn::LoadU(reals, brains.inverse_length + b));
      best = hn::IfThenElse(hn::Gt(scaled, best), scaled, best);  // Unlike Max, this passes over NaN.
    }
    largest[row] = hn::GetLane(hn::MaxOfLanes(reals, best));
  }
}

}  // namespace semcortex::rsa::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace semcortex::rsa {

HWY_EXPORT(width_of_panel);
HWY_EXPORT(panel_products);
HWY_EXPORT(score_rows);

Index panel_width() { return HWY_DYNAMIC_DISPATCH(width_of_panel)(); }

void multiply_panel(const std::int16_t* models, Index rows, const std::int16_t* panel, Index steps,
                    Index stretch, double* sums) {
  HWY_DYNAMIC_DISPATCH(panel_products)(models, rows, panel, steps, stretch, sums);
}

void score_sums(const double* sums, Index rows, BrainScores brains, double* largest) {
  HWY_DYNAMIC_DISPATCH(score_rows)(sums, rows, brains, largest);
}

}  // namespace semcortex::rsa
#endif
