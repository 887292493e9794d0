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

void panel_products(const PanelProduct& product) {
  const std::int16_t* model = product.models;
  for (Index row = 0; row < product.rows; ++row) {
    std::int64_t sums[16] = {};
    for (const std::int16_t* brains = product.panel; brains != product.panel + product.steps * 32;
         brains += 32, model += 2) {
      for (Index b = 0; b < 16; ++b) sums[b] += model[0] * brains[2 * b] + model[1] * brains[2 * b + 1];
    }
    std::copy_n(sums, 16, product.sums + row * product.sums_stride);
  }
}
#else
constexpr hn::ScalableTag<std::int32_t> wide;
constexpr hn::Repartition<std::int16_t, decltype(wide)> narrow;
using Wide = hn::Vec<decltype(wide)>;
using Narrow = hn::Vec<decltype(narrow)>;

/// As many accumulators as the registers hold beside a step of the panel.
constexpr Index vectors = HWY_TARGET <= HWY_AVX3 ? 6 : 3;
constexpr Index tile_rows = HWY_TARGET <= HWY_AVX3 ? 4 : 3;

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

/// The models' values, or one byte of each: its products can be summed for much longer in 32 bits.
enum class Limb { whole, low, high };

template <Limb limb>
HWY_INLINE Narrow limb_of(Narrow values) {
  if constexpr (limb == Limb::low) return hn::And(values, hn::Set(narrow, 255));
  if constexpr (limb == Limb::high) return hn::ShiftRight<8>(values);
  return values;
}

template <bool add, Limb limb>
HWY_INLINE void store_widened(Wide sum, double* HWY_RESTRICT out) {
  constexpr hn::Half<decltype(wide)> half;
  for (const auto part : {hn::LowerHalf(half, sum), hn::UpperHalf(half, sum)}) {
    auto real = hn::PromoteTo(reals, part);
    if constexpr (limb == Limb::high) real = hn::Mul(real, hn::Set(reals, 256));
    hn::StoreU(add ? hn::Add(hn::LoadU(reals, out), real) : real, reals, out);
    out += hn::Lanes(reals);
  }
}

template <bool add, Limb limb>
HWY_INLINE void multiply_tile(const PanelProduct product, Index row, Index first_step, Index end_step) {
  const auto lanes = static_cast<Index>(hn::Lanes(wide));
  const std::int16_t* models = product.models + 2 * (row * product.steps + first_step);
  const std::int16_t* panel = product.panel + 2 * first_step * vectors * lanes;
  Wide tile[tile_rows][vectors];
  for (auto& sums : tile) {
    for (Wide& sum : sums) sum = hn::Zero(wide);
  }
  // The models come from the last-level cache, in rows too short for the CPU to see the next ones coming.
  const std::int16_t* ahead = models + 2 * tile_rows * product.steps;
  for (const std::int16_t* const end = models + 2 * (end_step - first_step); models != end;
       models += 2, ahead += 2 * tile_rows, panel += 2 * vectors * lanes) {
    __builtin_prefetch(ahead);
    for (Index r = 0; r < tile_rows; ++r) {
      std::int32_t two_ranks = 0;
      std::memcpy(&two_ranks, models + 2 * r * product.steps, sizeof(two_ranks));
      const Narrow model = limb_of<limb>(hn::BitCast(narrow, hn::Set(wide, two_ranks)));
      for (Index k = 0; k < vectors; ++k)
        tile[r][k] = add_pair_products(model, hn::LoadU(narrow, panel + 2 * k * lanes), tile[r][k]);
    }
  }
#pragma GCC unroll 4
  for (Index r = 0; r < tile_rows; ++r) {
#pragma GCC unroll 6
    for (Index k = 0; k < vectors; ++k)
      store_widened<add, limb>(tile[r][k], product.sums + (row + r) * product.sums_stride + k * lanes);
  }
}

template <Limb limb>
void multiply_stretches(const PanelProduct& product, Index stretch) {
  constexpr Index cached_bytes = 20 << 10;  // The part of the panel that stays in the first-level cache.
  for (Index start = 0; start < product.steps; start += stretch) {
    const Index steps = std::min(stretch, product.steps - start);
    const Index parts = divide_up(steps, cached_bytes / (4 * width_of_panel()));
    for (Index part = 0; part < parts; ++part) {
      const Index first = start + steps * part / parts;
      const Index end = start + steps * (part + 1) / parts;
      for (Index row = 0; row < product.rows; row += tile_rows) {
        first == 0 && limb != Limb::high ? multiply_tile<false, limb>(product, row, first, end)
                                         : multiply_tile<true, limb>(product, row, first, end);
      }
    }
  }
}

void panel_products(const PanelProduct& product) {
  constexpr Index shortest_worth_widening = 6;
  constexpr Index stretch_of_a_byte = 128;
  if (product.stretch >= std::min(shortest_worth_widening, product.steps))
    return multiply_stretches<Limb::whole>(product, product.stretch);
  multiply_stretches<Limb::low>(product, stretch_of_a_byte);
  multiply_stretches<Limb::high>(product, stretch_of_a_byte);
}
#endif

void combine_rows(double* sums, Index families) {
  const Index width = width_of_panel();
  const auto quarter = hn::Set(reals, 0.25);
  for (Index family = 0; family < families; ++family, sums += 4 * width) {
    for (double* at = sums; at != sums + width; at += hn::Lanes(reals)) {
      const auto a = hn::LoadU(reals, at);
      const auto b = hn::LoadU(reals, at + width);
      const auto c = hn::LoadU(reals, at + 2 * width);
      const auto d = hn::LoadU(reals, at + 3 * width);
      hn::StoreU(hn::Mul(hn::Add(hn::Add(a, b), hn::Add(c, d)), quarter), reals, at);
      hn::StoreU(hn::Mul(hn::Add(hn::Sub(a, b), hn::Sub(c, d)), quarter), reals, at + width);
      hn::StoreU(hn::Mul(hn::Sub(hn::Add(a, b), hn::Add(c, d)), quarter), reals, at + 2 * width);
      hn::StoreU(hn::Mul(hn::Sub(hn::Sub(a, b), hn::Sub(c, d)), quarter), reals, at + 3 * width);
    }
  }
}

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
HWY_EXPORT(combine_rows);
HWY_EXPORT(score_rows);

Index panel_width() { return HWY_DYNAMIC_DISPATCH(width_of_panel)(); }

void multiply_panel(const PanelProduct& product) { HWY_DYNAMIC_DISPATCH(panel_products)(product); }

void combine_families(double* sums, Index families) { HWY_DYNAMIC_DISPATCH(combine_rows)(sums, families); }

void score_sums(const double* sums, Index rows, BrainScores brains, double* largest) {
  HWY_DYNAMIC_DISPATCH(score_rows)(sums, rows, brains, largest);
}

}  // namespace semcortex::rsa
#endif
