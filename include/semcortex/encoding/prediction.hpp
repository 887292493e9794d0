#pragma once

#include <cstdint>

#include "semcortex/core/matrix.hpp"

namespace semcortex::encoding {

/// Pearson's r of each column of samples x voxels; NaN where either side is constant.
VectorF column_correlations(MatrixF predicted, MatrixF observed);

/// The mean of the folds' r, in which a fold without one counts as 0.
VectorF mean_over_folds(std::span<const VectorF> fold_r);

/// Each part's share of its row's R^2; NaN where that is not above zero.
MatrixF shares_of(ConstMatrixRefF split);

/// Splits R^2 among predictions that add up to the whole one: the sum of part * (2 y - whole) over that
/// of y^2, as in Dupre la Tour et al. 2022. Returns voxels x parts; a row sums to the whole's R^2.
MatrixF split_r_squared(std::span<const MatrixF> parts, ConstMatrixRefF observed);

/// Tests whether predictions correlate positively with autocorrelated responses. Shuffling blocks of the
/// responses would lose the dependence between blocks, and give too many small p-values. So each voxel's
/// autoregressive innovations are shuffled in blocks, and coloured again.
class BlockShuffles {
 public:
  static constexpr Index fewest_samples = 8;

  BlockShuffles(Index samples, Index shuffles, std::uint64_t seed);

  [[nodiscard]] Index block_length() const { return block_length_; }

  /// One p a column of samples x voxels; NaN where the observed column is.
  [[nodiscard]] VectorF p_values(MatrixF predicted, MatrixF observed) const;

 private:
  Index block_length_;
  MatrixOf<std::uint16_t> pairings_;  ///< Shuffles x blocks: block * blocks + the block that it meets.
};

}  // namespace semcortex::encoding
