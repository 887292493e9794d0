#include <algorithm>
#include <cstdint>

#include "encoding/kernels.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "encoding/dual_folds_kernel.cpp"
#include <hwy/foreach_target.h>  // IWYU pragma: keep

#include "encoding/strips-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace semcortex::encoding::HWY_NAMESPACE {

HWY_INLINE auto words_of(const float* panel) {
  return [panel](Index row, Index step) {
    if (row == 0) __builtin_prefetch(panel + step * panel_rows + 512);
    return panel[step * panel_rows + row];
  };
}

/// A packed matrix times a strip. Rows of the result are `stride` apart, and padding rows are written too.
HWY_INLINE void multiply_packed(const float* packed, Index rows, const float* right, Index depth, float* out,
                                Index stride) {
  for (Index first = 0; first < rows; first += panel_rows)
    multiply_tile(floats, words_of(packed + first * depth), right, depth,
                  [&](Index row, Index half, hn::Vec<Floats> sums)
                      HWY_ATTR { hn::Store(sums, floats, out + (first + row) * stride + half); });
}

/// One segment of `columns` of a quantised panel times that of a strip; `place(row)` says where a row goes.
/// 16-bit products run at nearly twice the rate of floats.
template <class Place>
HWY_INLINE void multiply_quantised(const float* panel, const float* right, Index columns, Place place) {
  const Index pairs = divide_up(columns, 2);
  multiply_tile(ints, words_of(panel), right, pairs, [&](Index row, Index half, hn::Vec<Ints> sums) HWY_ATTR {
    const auto scale =
        hn::Set(floats, panel[pairs * panel_rows + row]) * hn::Load(floats, right + pairs * strip + half);
    hn::Store(hn::ConvertTo(floats, sums) * scale, floats, place(row) + half);
  });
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

  void run(const float* projected, Strided<float> sums, Strided<float> predictions) {
    for (Index first = 0; first < sums.columns; first += strip) {
      const Index count = std::min(strip, sums.columns - first);
      blend_bands(projected + first * quantised_depth(fold_.bands));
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
  float* of_anchor(Index anchor) { return blended_.get() + anchor * height_ * strip; }
  float* responses() { return of_anchor(anchors_); }

  /// A panel of the basis holds both terms of three samples.
  HWY_NOINLINE void blend_bands(const float* projected) {
    constexpr Index together = panel_rows / 2;
    const float* panel = fold_.basis;
    for (Index first = 0; first < fold_.rows; first += together) {
      const float* right = projected;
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
  StripBuffer terms_ = strip_of(panel_rows / 2 * term_count_);
  StripBuffer blended_ = strip_of(round_up(anchors_ + 1, panel_rows) * height_);
  StripBuffer residual_ = strip_of(height_);
  StripBuffer scratch_ = strip_of(height_);
  StripBuffer anchored_ = strip_of(anchors_);
  StripBuffer mixed_ = strip_of(round_up(fold_.penalties, panel_rows));
  StripBuffer sums_ = strip_of(3 * fold_.penalties);
};

void score_folds(std::span<const DualFoldWork> folds, Strided<const float> projected) {
  const StripBuffer strips = quantised_strips(projected, folds.front().fold.bands);
  for (const DualFoldWork& work : folds) FoldPass(work.fold).run(strips.get(), work.sums, work.predictions);
}

}  // namespace semcortex::encoding::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace semcortex::encoding {

HWY_EXPORT(score_folds);

void score_dual_folds(std::span<const DualFoldWork> folds, Strided<const float> projected) {
  HWY_DYNAMIC_DISPATCH(score_folds)(folds, projected);
}

}  // namespace semcortex::encoding
#endif
