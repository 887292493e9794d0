#include <algorithm>
#include <cstdint>

#include "encoding/kernels.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "encoding/dual_folds_kernel.cpp"
#include <hwy/aligned_allocator.h>
#include <hwy/foreach_target.h>  // IWYU pragma: keep
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace semcortex::encoding::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

using Floats = hn::CappedTag<float, 16>;
constexpr Floats floats;
constexpr Index lanes = hn::MaxLanes(Floats());

/// Voxels go through a fold this many at a time. A strip is a matrix with that many columns.
constexpr Index strip = 2 * lanes;

/// One packed panel times a strip, with every sum in a register. `place(row)` says where a row goes.
template <class Place>
HWY_INLINE void multiply_panel(const float* HWY_RESTRICT panel, const float* HWY_RESTRICT right, Index depth,
                               Place place) {
  hn::Vec<Floats> low[panel_rows];   // NOLINT(*-avoid-c-arrays): vector types lose attributes in templates.
  hn::Vec<Floats> high[panel_rows];  // NOLINT(*-avoid-c-arrays)
#pragma GCC unroll 6
  for (Index row = 0; row < panel_rows; ++row) low[row] = high[row] = hn::Zero(floats);
  for (Index step = 0; step < depth; ++step, panel += panel_rows, right += strip) {
    __builtin_prefetch(panel + 512);
    const auto right_low = hn::Load(floats, right);
    const auto right_high = hn::Load(floats, right + lanes);
#pragma GCC unroll 6
    for (Index row = 0; row < panel_rows; ++row) {
      const auto left = hn::Set(floats, panel[row]);
      low[row] = hn::MulAdd(left, right_low, low[row]);
      high[row] = hn::MulAdd(left, right_high, high[row]);
    }
  }
#pragma GCC unroll 6
  for (Index row = 0; row < panel_rows; ++row) {
    hn::Store(low[row], floats, place(row));
    hn::Store(high[row], floats, place(row) + lanes);
  }
}

/// A packed matrix times a strip. Rows of the result are `stride` apart, and padding rows are written too.
HWY_INLINE void multiply_packed(const float* packed, Index rows, const float* right, Index depth, float* out,
                                Index stride) {
  for (Index first = 0; first < rows; first += panel_rows)
    multiply_panel(packed + first * depth, right, depth,
                   [&](Index row) { return out + (first + row) * stride; });
}

using Ints = hn::RebindToSigned<Floats>;
constexpr Ints ints;

/// Each lane holds two 16-bit integers. Adds both products to `sum`.
HWY_INLINE hn::Vec<Ints> add_pair_products(hn::Vec<Ints> sum, hn::Vec<Floats> left, hn::Vec<Floats> right) {
#if HWY_TARGET == HWY_SCALAR
  const std::int32_t a = hn::GetLane(hn::BitCast(ints, left));
  const std::int32_t b = hn::GetLane(hn::BitCast(ints, right));
  return sum +
         hn::Set(ints, static_cast<std::int16_t>(a) * static_cast<std::int16_t>(b) + (a >> 16) * (b >> 16));
#else
  const hn::Repartition<std::int16_t, Ints> shorts;
  auto odd = hn::Zero(ints);
  const auto even = hn::ReorderWidenMulAccumulate(ints, hn::BitCast(shorts, left), hn::BitCast(shorts, right),
                                                  hn::Zero(ints), odd);
  sum = hn::Add(sum, hn::RearrangeToOddPlusEven(even, odd));
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_SSSE3
  asm volatile("" : "+v"(sum.raw));  // Or GCC does all the multiplications first, and runs out of registers.
#endif
  return sum;
#endif
}

/// As `multiply_panel`, for one segment of `columns` of a quantised panel and strip. 16-bit products
/// run at nearly twice the rate of floats.
template <class Place>
HWY_INLINE void multiply_quantised(const float* HWY_RESTRICT panel, const float* HWY_RESTRICT right,
                                   Index columns, Place place) {
  hn::Vec<Ints> low[panel_rows];   // NOLINT(*-avoid-c-arrays)
  hn::Vec<Ints> high[panel_rows];  // NOLINT(*-avoid-c-arrays)
#pragma GCC unroll 6
  for (Index row = 0; row < panel_rows; ++row) low[row] = high[row] = hn::Zero(ints);
  for (const float* end = panel + divide_up(columns, 2) * panel_rows; panel != end;
       panel += panel_rows, right += strip) {
    __builtin_prefetch(panel + 512);
    const auto right_low = hn::Load(floats, right);
    const auto right_high = hn::Load(floats, right + lanes);
#pragma GCC unroll 6
    for (Index row = 0; row < panel_rows; ++row) {
      const auto left = hn::Set(floats, panel[row]);
      low[row] = add_pair_products(low[row], left, right_low);
      high[row] = add_pair_products(high[row], left, right_high);
    }
  }
#pragma GCC unroll 6
  for (Index row = 0; row < panel_rows; ++row) {
    const auto scale = hn::Set(floats, panel[row]);
    hn::Store(hn::ConvertTo(floats, low[row]) * (scale * hn::Load(floats, right)), floats, place(row));
    hn::Store(hn::ConvertTo(floats, high[row]) * (scale * hn::Load(floats, right + lanes)), floats,
              place(row) + lanes);
  }
}

/// Quantises `rows` of a strip as one segment, each voxel with a scale of its own.
HWY_INLINE void quantise_strip(const float* values, Index rows, float* out) {
  for (Index half = 0; half < strip; half += lanes) {
    const auto row_at = [&](Index row) {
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

/// out = a * x + b * y, over whole strips.
HWY_INLINE void blend(float a, const float* x, float b, const float* y, Index rows, float* out) {
  for (Index at = 0; at < rows * strip; at += lanes)
    hn::Store(hn::MulAdd(hn::Set(floats, a), hn::Load(floats, x + at),
                         hn::Mul(hn::Set(floats, b), hn::Load(floats, y + at))),
              floats, out + at);
}

class FoldPass {
 public:
  explicit FoldPass(const DualFoldView& fold) : fold_(fold) {}

  void run(Strided<const float> projected, Strided<float> sums, Strided<float> predictions) {
    for (Index first = 0; first < projected.columns; first += strip) {
      const Index count = std::min(strip, projected.columns - first);
      load(projected, first, count);
      blend_bands();
      for (Index anchor = 0; anchor < anchors_; ++anchor) predict(anchor);
      sum_predictions();
      for (Index row = 0; row < sums.rows; ++row)
        std::copy_n(sums_.get() + row * strip, count, sums.row(row) + first);
      for (Index row = 0; row < predictions.rows; ++row)
        std::copy_n(of_anchor(row / fold_.rows) + row % fold_.rows * strip, count,
                    predictions.row(row) + first);
    }
  }

 private:
  using Buffer = hwy::AlignedFreeUniquePtr<float[]>;  // NOLINT(*-avoid-c-arrays)
  static Buffer strip_of(Index rows) { return hwy::AllocateAligned<float>(rows * strip); }

  float* of_anchor(Index anchor) { return blended_.get() + anchor * height_ * strip; }
  float* responses() { return of_anchor(anchors_); }

  HWY_NOINLINE void load(Strided<const float> projected, Index first, Index count) {
    float* out = projected_.get();
    for (const Block& band : fold_.bands) {
      for (Index row = 0; row < band.count; ++row) {
        const float* from = projected.row(band.first + row) + first;
        float* to = scratch_.get() + row * strip;
        __builtin_prefetch(from + 16 * projected.stride);
        __builtin_prefetch(from + 16 * projected.stride + strip - 1);
        if (count == strip)
          hwy::CopyBytes<strip * sizeof(float)>(from, to);
        else
          std::fill(std::copy_n(from, count, to), to + strip, 0.0F);
      }
      quantise_strip(scratch_.get(), band.count, out);
      out += quantised_depth(band.count) * strip;
    }
  }

  /// A panel of the basis holds both terms of three samples.
  HWY_NOINLINE void blend_bands() {
    constexpr Index together = panel_rows / 2;
    const float* panel = fold_.basis;
    for (Index first = 0; first < fold_.rows; first += together) {
      const float* right = projected_.get();
      for (const Block& band : fold_.bands) {
        float* out = terms_.get() + 2 * band.index * strip;
        multiply_quantised(panel, right, band.count, [out, terms = term_count_](Index row) {
          return out + (row / 2 * terms + row % 2) * strip;
        });
        panel += quantised_depth(band.count) * panel_rows;
        right += quantised_depth(band.count) * strip;
      }
      for (Index sample = 0; sample < together; ++sample)
        multiply_packed(fold_.blends, anchors_ + 1, terms_.get() + sample * term_count_ * strip, term_count_,
                        blended_.get() + (first + sample) * strip, height_ * strip);
    }
  }

  /// Turns an anchor's blend into its prediction: fitted - correction * residual.
  HWY_NOINLINE void predict(Index anchor) {
    const AnchorShares& shares = fold_.anchors[anchor];
    float* own = of_anchor(anchor);
    for (Index row = 0; row < fold_.rows; ++row) {
      const float leveller = fold_.levellers[anchor * fold_.rows + row];
      blend(leveller * shares.residual_y, responses() + row * strip, leveller * shares.residual_b,
            own + row * strip, 1, scratch_.get() + row * strip);
    }
    quantise_strip(scratch_.get(), fold_.rows, residual_.get());
    const Index depth = quantised_depth(fold_.rows);
    const float* correction = fold_.corrections + anchor * quantised_words(fold_.rows, depth);
    for (Index first = 0; first < fold_.rows; first += panel_rows)
      multiply_quantised(correction + first * depth, residual_.get(), fold_.rows,
                         [out = scratch_.get() + first * strip](Index row) { return out + row * strip; });
    blend(shares.fitted_y, responses(), shares.fitted_b, own, fold_.rows, own);
    blend(1, own, -1, scratch_.get(), fold_.rows, own);
  }

  HWY_NOINLINE void sum_predictions() {
    std::fill_n(sums_.get(), 3 * fold_.penalties * strip, 0.0F);
    for (Index sample = 0; sample < fold_.rows; ++sample) {
      for (Index anchor = 0; anchor < anchors_; ++anchor)
        hwy::CopyBytes<strip * sizeof(float)>(of_anchor(anchor) + sample * strip,
                                              anchored_.get() + anchor * strip);
      multiply_packed(fold_.mixtures, fold_.penalties, anchored_.get(), anchors_, mixed_.get(), strip);
      for (Index half = 0; half < strip; half += lanes) add_to_sums(sample, half);
    }
  }

  HWY_INLINE void add_to_sums(Index sample, Index half) {
    const auto y = hn::Load(floats, responses() + sample * strip + half);
    const auto one = hn::Set(floats, fold_.ones[sample]);
    for (Index penalty = 0; penalty < fold_.penalties; ++penalty) {
      const auto p = hn::Load(floats, mixed_.get() + penalty * strip + half);
      float* sum = sums_.get() + 3 * penalty * strip + half;
      hn::Store(hn::MulAdd(p, one, hn::Load(floats, sum)), floats, sum);
      hn::Store(hn::MulAdd(p, p, hn::Load(floats, sum + strip)), floats, sum + strip);
      hn::Store(hn::MulAdd(p, y, hn::Load(floats, sum + 2 * strip)), floats, sum + 2 * strip);
    }
  }

  DualFoldView fold_;
  Index anchors_ = std::ssize(fold_.anchors);
  Index term_count_ = 2 * std::ssize(fold_.bands);
  Index height_ = round_up(fold_.rows, panel_rows) + 1;  // Odd, so that anchors fall in different cache sets.
  Buffer projected_ = strip_of(quantised_depth(fold_.bands));
  Buffer terms_ = strip_of(panel_rows / 2 * term_count_);
  Buffer blended_ = strip_of(round_up(anchors_ + 1, panel_rows) * height_);
  Buffer residual_ = strip_of(height_);
  Buffer scratch_ = strip_of(std::max(height_, longest_band));
  Buffer anchored_ = strip_of(anchors_);
  Buffer mixed_ = strip_of(round_up(fold_.penalties, panel_rows));
  Buffer sums_ = strip_of(3 * fold_.penalties);
};

void score_fold(const DualFoldView& fold, Strided<const float> projected, Strided<float> sums,
                Strided<float> predictions) {
  FoldPass(fold).run(projected, sums, predictions);
}

}  // namespace semcortex::encoding::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace semcortex::encoding {

HWY_EXPORT(score_fold);

void score_dual_fold(const DualFoldView& fold, Strided<const float> projected, Strided<float> sums,
                     Strided<float> predictions) {
  HWY_DYNAMIC_DISPATCH(score_fold)(fold, projected, sums, predictions);
}

}  // namespace semcortex::encoding
#endif
