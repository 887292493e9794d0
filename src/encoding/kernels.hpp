#pragma once

#include <cstdint>
#include <span>

#include "semcortex/core/index.hpp"

namespace semcortex::encoding {

/// A row-major matrix, as the kernels see it.
template <class T>
struct Strided {
  T* data = nullptr;
  Index rows = 0;
  Index columns = 0;
  Index stride = 0;

  [[nodiscard]] T* row(Index index) const { return data + index * stride; }
};

template <class Dense>
auto strided(Dense&& dense) {
  return Strided<std::remove_pointer_t<decltype(dense.data())>>{dense.data(), dense.rows(), dense.cols(),
                                                                dense.outerStride()};
}

/// A packed matrix is cut into panels of this many rows, padded with zeros and each stored by columns.
inline constexpr Index panel_rows = 6;

/// A quantised matrix is packed likewise, but its columns are cut into segments. Each row of a segment is
/// scaled to this norm and rounded, so that no sum of products can overflow 32 bits. It takes one word for
/// each pair of 16-bit integers, and then one for the scale that undoes this.
inline constexpr float quantised_norm = 32767;

/// A longer band of eigenvalues would be rounded too coarsely.
inline constexpr Index longest_band = 256;

constexpr Index quantised_depth(Index columns) { return divide_up(columns, 2) + 1; }

constexpr Index quantised_depth(std::span<const Block> segments) {
  Index depth = 0;
  for (const Block& segment : segments) depth += quantised_depth(segment.count);
  return depth;
}

constexpr Index quantised_words(Index rows, Index depth) { return round_up(rows, panel_rows) * depth; }

/// From an anchor's blend b of the bands and the responses y: residual = y_share * y + b_share * b is
/// G y, and fitted, likewise, is the magnified y - G y.
struct AnchorShares {
  float residual_y, residual_b, fitted_y, fitted_b;
};

/// One fold of the dual form (see dual_folds.cpp).
struct DualFoldView {
  Index rows = 0;
  std::span<const Block> bands;
  std::span<const AnchorShares> anchors;
  Index penalties = 0;
  const float* blends = nullptr;       ///< Packed: anchors, then the responses, x two terms a band.
  const float* mixtures = nullptr;     ///< Packed: penalties x anchors.
  const float* basis = nullptr;        ///< Quantised by band: two rows a sample, the second times the slope.
  const float* corrections = nullptr;  ///< Quantised: for each anchor, rows x rows.
  const float* levellers = nullptr;    ///< Anchors x rows: what brings the rows of a residual to one size.
  const float* ones = nullptr;         ///< A constant, in the fold's rotated samples.
};

struct DualFoldWork {
  DualFoldView fold;
  Strided<float> sums;         ///< Gets three rows a penalty: of p, p squared and p times y.
  Strided<float> predictions;  ///< Unless it has no rows, gets each anchor's p, one above the other.
};

/// The folds must have the same bands.
void score_dual_folds(std::span<const DualFoldWork> folds, Strided<const float> projected);

/// The integers of the chosen rows times `right`, whose columns are quantised.
void multiply_rounded(Strided<const std::int16_t> rows, std::span<const Index> chosen,
                      Strided<const float> right, Strided<float> out);

void subtract_medians(Strided<float> run, Index window);

/// `products` has a row for each pair of blocks, and `orders` a row of rows of it for each shuffle.
/// Counts, for each column, the shuffles whose rows sum to at least `threshold`.
void count_reaching(Strided<const float> products, Strided<const std::uint16_t> orders,
                    const float* threshold, float* counts);

}  // namespace semcortex::encoding
