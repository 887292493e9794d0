#pragma once

#include <cstdint>
#include <vector>

#include "semcortex/core/matrix.hpp"
#include "semcortex/core/random.hpp"

namespace semcortex::semantic {

/// Spaces are measured so many at a time.
inline constexpr Index spaces_at_once = 64;

using ShortWeights = MatrixOf<std::int16_t>;

/// What the test keeps of some voxels, each scaled so that its largest weight is 1.
struct Tuning {
  ShortWeights weights;  ///< Voxels x features, in parts of 32,767.
  MatrixF coordinates;   ///< Voxels x dimensions of the space under test.
};

Tuning tuning_of(MatrixF weights, const MatrixF& components);

/// A batch of random orthonormal spaces. The features get random signs and are summed into at most 256
/// buckets, and each space is a Gaussian draw over the buckets, made orthonormal over the features. Up to 256
/// features that is exactly a uniform rotation; beyond, it is nearly one at a fraction of the cost.
class RandomSpaces {
 public:
  RandomSpaces(Index features, Index dimensions, Random random);

  /// Writes voxels x (dimensions x `spaces_at_once`).
  void project(const Eigen::Ref<const ShortWeights>& weights, MatrixRefF coordinates) const;

 private:
  std::vector<std::int16_t> signs_;
  MatrixF directions_;  ///< (dimensions x spaces) x buckets
};

/// The space under test comes twice: as it is, and with its axes reversed and then matched like a random
/// space. In smooth noise the axis that happens to be smoothest also varies most, which favours the first, so
/// both must pass.
inline constexpr Index tested_spaces = 2;

/// The mean likeness of pairs of voxels in a space, by their distance.
class PairLikeness {
 public:
  /// `weights` and `tested` are a Tuning, and are zero for all but `counted` of the voxels. `pairs` is from
  /// brain::VoxelGraph::pairs. If `matched`, the coordinates in each random space are given the mean and
  /// covariance of the tested ones. Those alone change how alike neighbours look, so that smooth noise could
  /// pass the test.
  PairLikeness(const ConstMapOf<std::int16_t>& weights, const ConstMapOf<float>& tested, Index counted,
               std::span<const std::int32_t> pairs, Index furthest, bool matched);

  /// The number of pairs at each distance, and last that of all pairs.
  [[nodiscard]] const Vector& pair_counts() const { return pair_counts_; }

  /// Spaces x (correlation, cosine) x (each distance, all pairs). With `tested_first`, the `tested_spaces`
  /// take the place of the first random ones.
  Matrix means(const RandomSpaces& spaces, bool tested_first);

 private:
  void store_unit_vectors(Index voxel, MapOf<float> coordinates);
  [[nodiscard]] Matrix pair_sums(Index first_tile, Index tiles) const;

  ConstMapOf<std::int16_t> weights_;
  ConstMapOf<float> tested_;
  std::span<const std::int32_t> pairs_;
  Vector pair_counts_;
  Matrix matched_moments_;  ///< Empty unless spaces are matched.
  MatrixF coordinates_;
  /// For each axis of the correlation and then of the cosine, a tile of voxels x spaces.
  std::vector<std::int16_t> tiles_;
  std::int16_t* aligned_tiles_ = nullptr;
};

/// Spaces x distances, from one measure's `means`. Subtracting the mean over all pairs keeps a pattern that
/// all voxels share from passing for smoothness.
Matrix by_distance(const Matrix& means, bool subtract_mean);

struct SmoothnessTest {
  double observed;
  double random_mean;
  double random_low;  ///< With `random_high`, the middle 99% of the random spaces.
  double random_high;
  double p;
  bool significant;
};

/// `likeness` has the values of the `tested_spaces` first, and then those of the random spaces.
SmoothnessTest test_smoothness(const Vector& likeness);

}  // namespace semcortex::semantic
