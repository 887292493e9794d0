// Products with a strip, which is a matrix of two vectors' width. Highway includes this once for each target.
#if defined(SEMCORTEX_ENCODING_STRIPS) == defined(HWY_TARGET_TOGGLE)
#ifdef SEMCORTEX_ENCODING_STRIPS
#undef SEMCORTEX_ENCODING_STRIPS
#else
#define SEMCORTEX_ENCODING_STRIPS
#endif

#include <hwy/aligned_allocator.h>
#include <hwy/highway.h>

#include <algorithm>

#include "encoding/kernels.hpp"

HWY_BEFORE_NAMESPACE();
namespace semcortex::encoding::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

using Floats = hn::CappedTag<float, 16>;
using Ints = hn::RebindToSigned<Floats>;
constexpr Floats floats;
constexpr Ints ints;
constexpr Index lanes = hn::MaxLanes(Floats());
constexpr Index strip = 2 * lanes;

using StripBuffer = hwy::AlignedFreeUniquePtr<float[]>;  // NOLINT(*-avoid-c-arrays)
inline StripBuffer strip_of(Index rows) { return hwy::AllocateAligned<float>(rows * strip); }

HWY_INLINE hn::Vec<Floats> add_products(hn::Vec<Floats> sum, hn::Vec<Floats> left, hn::Vec<Floats> right) {
  return hn::MulAdd(left, right, sum);
}

/// Each lane holds two 16-bit integers. Adds both products to `sum`.
HWY_INLINE hn::Vec<Ints> add_products(hn::Vec<Ints> sum, hn::Vec<Floats> left, hn::Vec<Floats> right) {
#if HWY_TARGET == HWY_SCALAR
  const std::int32_t a = hn::GetLane(hn::BitCast(ints, left));
  const std::int32_t b = hn::GetLane(hn::BitCast(ints, right));
  return sum +
         hn::Set(ints, static_cast<std::int16_t>(a) * static_cast<std::int16_t>(b) + (a >> 16) * (b >> 16));
#elif HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2
  // Spelt out, or GCC spills the sums, or copies each to another register at every step.
  hn::Vec<Ints> products;
  asm("vpmaddwd %3, %2, %1; vpaddd %1, %0, %0"
      : "+v"(sum.raw), "=&v"(products.raw)
      : "v"(left.raw), "v"(right.raw));
  return sum;
#else
  const hn::Repartition<std::int16_t, Ints> shorts;
  auto odd = hn::Zero(ints);
  sum = hn::ReorderWidenMulAccumulate(ints, hn::BitCast(shorts, left), hn::BitCast(shorts, right), sum, odd);
  return hn::RearrangeToOddPlusEven(sum, odd);
#endif
}

/// `panel_rows` rows times a strip, with every sum in a register. `left(row, step)` gives a word of theirs,
/// and `put(row, half, sums)` takes each vector of the result.
template <class Sums, class Left, class Put>
HWY_INLINE void multiply_tile(Sums sums, Left left, const float* HWY_RESTRICT right, Index depth, Put put) {
  hn::Vec<Sums> low[panel_rows];   // NOLINT(*-avoid-c-arrays): vector types lose attributes in templates.
  hn::Vec<Sums> high[panel_rows];  // NOLINT(*-avoid-c-arrays)
#pragma GCC unroll 6
  for (Index row = 0; row < panel_rows; ++row) low[row] = high[row] = hn::Zero(sums);
  for (Index step = 0; step < depth; ++step, right += strip) {
    const auto right_low = hn::Load(floats, right);
    const auto right_high = hn::Load(floats, right + lanes);
#pragma GCC unroll 6
    for (Index row = 0; row < panel_rows; ++row) {
      const auto word = hn::Set(floats, left(row, step));
      low[row] = add_products(low[row], word, right_low);
      high[row] = add_products(high[row], word, right_high);
    }
  }
#pragma GCC unroll 6
  for (Index row = 0; row < panel_rows; ++row) {
    put(row, 0, low[row]);
    put(row, lanes, high[row]);
  }
}

/// Quantises `rows` of a strip as one segment, each column with a scale of its own.
HWY_INLINE void quantise_strip(const float* values, Index rows, float* out) {
  for (Index half = 0; half < strip; half += lanes) {
    const auto row_at = [&](Index row) HWY_ATTR {
      return row < rows ? hn::Load(floats, values + row * strip + half) : hn::Zero(floats);
    };
    auto squares = hn::Set(floats, 1e-30F);
    for (Index row = 0; row < rows; ++row) squares = hn::MulAdd(row_at(row), row_at(row), squares);
    const auto scale = hn::Sqrt(squares) / hn::Set(floats, quantised_norm);
    const auto inverse = hn::Set(floats, 1) / scale;
    for (Index row = 0; row < rows; row += 2) {
      const auto first = hn::And(hn::NearestInt(row_at(row) * inverse), hn::Set(ints, 0xffff));
      const auto second = hn::ShiftLeft<16>(hn::NearestInt(row_at(row + 1) * inverse));
      hn::Store(hn::BitCast(floats, hn::Or(first, second)), floats, out + row / 2 * strip + half);
    }
    hn::Store(scale, floats, out + divide_up(rows, 2) * strip + half);
  }
}

/// A whole matrix as quantised strips, one after another, whose rows are cut into `segments`.
inline StripBuffer quantised_strips(Strided<const float> matrix, std::span<const Block> segments) {
  StripBuffer strips = strip_of(divide_up(matrix.columns, strip) * quantised_depth(segments));
  const StripBuffer scratch = strip_of(std::ranges::max(segments, {}, &Block::count).count);
  float* out = strips.get();
  for (Index first = 0; first < matrix.columns; first += strip)
    for (const Block& segment : segments) {
      for (Index row = 0; row < segment.count; ++row) {
        const float* from = matrix.row(segment.first + row) + first;
        float* to = scratch.get() + row * strip;
        if (first + strip <= matrix.columns)
          hwy::CopyBytes<strip * sizeof(float)>(from, to);
        else
          std::fill(std::copy_n(from, matrix.columns - first, to), to + strip, 0.0F);
      }
      quantise_strip(scratch.get(), segment.count, out);
      out += quantised_depth(segment.count) * strip;
    }
  return strips;
}

}  // namespace semcortex::encoding::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
