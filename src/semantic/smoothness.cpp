#include "semcortex/semantic/smoothness.hpp"

#include <cmath>
#include <memory>

#include "semantic/matched_moments.hpp"
#include "semantic/pairs_kernel.hpp"
#include "semcortex/numeric/products.hpp"
#include "semcortex/semantic/significance.hpp"
#include "semcortex/stats/multiple_tests.hpp"

namespace semcortex::semantic {
namespace {

static_assert(spaces_at_once == tile_width);

constexpr Index most_buckets = 256;

/// Gram-Schmidt, in which a bucket counts once for each of its features.
Matrix orthonormal_draw(Index dimensions, const Eigen::RowVectorXd& bucket_sizes, Random& random) {
  Matrix space(dimensions, bucket_sizes.size());
  for (double& value : values_of(space)) value = random.normal();
  const auto dot = [&](Index one, Index other) {
    return space.row(one).cwiseProduct(bucket_sizes).dot(space.row(other));
  };
  for (Index axis = 0; axis < dimensions; ++axis) {
    for (Index earlier = 0; earlier < axis; ++earlier)
      space.row(axis) -= dot(axis, earlier) * space.row(earlier);
    space.row(axis) /= std::sqrt(dot(axis, axis));
  }
  return space;
}

void add_signed(const std::int16_t* values, const std::int16_t* signs, Index count, float* sums) {
  for (Index at = 0; at < count; ++at) sums[at] += static_cast<std::int16_t>(values[at] * signs[at]);
}

/// Writes axes x spaces to tiles that are `stride` apart, with length 1 in each space.
void store_normalised(float* axes, Index count, std::int16_t* tiles, Index stride) {
  Lanes squares = Lanes::Constant(1e-35F);
  for (Index axis = 0; axis < count; ++axis) squares += lanes_at(axes + axis * spaces_at_once).square();
  const Lanes scale = float{tile_unit} / squares.sqrt();
  for (Index axis = 0; axis < count; ++axis)
    for (Index space = 0; space < spaces_at_once; ++space) {
      // Truncation rounds to the nearest once the values are made positive.
      const float raised = axes[axis * spaces_at_once + space] * scale[space] + (tile_unit + 1.5F);
      tiles[axis * stride + space] =
          static_cast<std::int16_t>(static_cast<int>(raised) - (int{tile_unit} + 1));
    }
}

/// Helmert's contrasts, in all axes but the first. Their cosine is the correlation of the original axes.
void replace_by_contrasts(float* axes, Index count) {
  Lanes sum = lanes_at(axes);
  for (Index axis = 1; axis < count; ++axis) {
    const auto before = static_cast<float>(axis);
    const Lanes value = lanes_at(axes + axis * spaces_at_once);
    lanes_at(axes + axis * spaces_at_once) = (sum - before * value) * (1 / std::sqrt(before * (before + 1)));
    sum += value;
  }
}

}  // namespace

Tuning tuning_of(MatrixF weights, const MatrixF& components) {
  // Each voxel's scale is lost in a correlation, and a strong penalty's would be too small to square.
  for (auto voxel : weights.rowwise()) voxel *= 1 / (voxel.cwiseAbs().maxCoeff() + 1e-37F);
  Tuning tuning{{weights.rows(), weights.cols()},
                numeric::product(weights, components, {.transpose_b = true})};
  constexpr int unit = std::numeric_limits<std::int16_t>::max();
  // Truncation rounds to the nearest once the values are made positive.
  std::ranges::transform(values_of(weights), tuning.weights.data(), [](float weight) {
    return static_cast<std::int16_t>(static_cast<int>(weight * unit + (unit + 1.5F)) - (unit + 1));
  });
  return tuning;
}

RandomSpaces::RandomSpaces(Index features, Index dimensions, Random random)
    : signs_(features), directions_(dimensions * spaces_at_once, std::min(features, most_buckets)) {
  Eigen::RowVectorXd bucket_sizes = Eigen::RowVectorXd::Zero(directions_.cols());
  for (Index feature = 0; feature < features; ++feature) {
    signs_[feature] = random.below(2) == 0 ? -1 : 1;
    ++bucket_sizes[feature % bucket_sizes.size()];
  }
  for (Index space = 0; space < spaces_at_once; ++space)
    directions_(Eigen::seqN(space, dimensions, spaces_at_once), Eigen::all) =
        orthonormal_draw(dimensions, bucket_sizes, random).cast<float>();
}

void RandomSpaces::project(const Eigen::Ref<const ShortWeights>& weights, MatrixRefF coordinates) const {
  MatrixF buckets = MatrixF::Zero(weights.rows(), directions_.cols());
  for (Index voxel = 0; voxel < weights.rows(); ++voxel)
    for (Index first = 0; first < weights.cols(); first += buckets.cols())
      add_signed(weights.row(voxel).data() + first, &signs_[first],
                 std::min(buckets.cols(), weights.cols() - first), &buckets(voxel, 0));
  numeric::multiply(buckets, directions_, coordinates, {.transpose_b = true});
}

PairLikeness::PairLikeness(const ConstMapOf<std::int16_t>& weights, const ConstMapOf<float>& tested,
                           Index counted, std::span<const std::int32_t> pairs, Index furthest, bool matched)
    : weights_(weights),
      tested_(tested),
      pairs_(pairs),
      pair_counts_(Vector::Zero(furthest + 1)),
      matched_moments_(matched ? moments_of(tested, counted) : Matrix()) {
  for (Index at = 0, ring = 0; at < std::ssize(pairs); at += 1 + pairs[at], ring = (ring + 1) % furthest)
    pair_counts_[ring] += pairs[at];
  pair_counts_[furthest] = static_cast<double>(counted * (counted - 1)) / 2;
}

void PairLikeness::store_unit_vectors(Index voxel, MapOf<float> coordinates) {
  const Index stride = weights_.rows() * spaces_at_once;
  const Index dimensions = coordinates.rows();
  std::int16_t* place = aligned_tiles_ + voxel * spaces_at_once;
  store_normalised(coordinates.data(), dimensions, place + (dimensions - 1) * stride, stride);
  replace_by_contrasts(coordinates.data(), dimensions);
  store_normalised(coordinates.row(1).data(), dimensions - 1, place, stride);
}

Matrix PairLikeness::pair_sums(Index first_tile, Index tiles) const {
  Matrix sums = Matrix::Zero(pair_counts_.size(), spaces_at_once);
  for (Index tile = first_tile; tile < first_tile + tiles; ++tile)
    add_pair_products(aligned_tiles_ + tile * weights_.rows() * spaces_at_once, weights_.rows(),
                      pairs_.data(), sums.rows() - 1, sums.data());
  return sums;
}

Matrix PairLikeness::means(const RandomSpaces& spaces, bool tested_first) {
  constexpr Index stretch = 384;
  const Index dimensions = tested_.cols();
  constexpr std::size_t alignment = 64;
  tiles_.resize((2 * dimensions - 1) * weights_.rows() * spaces_at_once + alignment);
  void* start = tiles_.data();
  std::size_t room = tiles_.size();
  aligned_tiles_ = static_cast<std::int16_t*>(std::align(alignment, 0, start, room));
  coordinates_.resize(weights_.rows(), dimensions * spaces_at_once);
  for (Index voxel = 0; voxel < weights_.rows(); voxel += stretch) {
    const Index count = std::min(stretch, weights_.rows() - voxel);
    spaces.project(weights_.middleRows(voxel, count), coordinates_.middleRows(voxel, count));
  }
  const auto space = [&](Index at) {
    return coordinates_(Eigen::all, Eigen::seqN(at, dimensions, spaces_at_once));
  };
  if (tested_first) space(1) = tested_.rowwise().reverse() * float{std::numeric_limits<std::int16_t>::max()};
  if (matched_moments_.size() > 0) match_moments(coordinates_, matched_moments_);
  if (tested_first) space(0) = tested_;
  for (Index voxel = 0; voxel < coordinates_.rows(); ++voxel)
    store_unit_vectors(voxel, {coordinates_.row(voxel).data(), dimensions, spaces_at_once});
  Matrix both(2 * pair_counts_.size(), spaces_at_once);
  both << pair_sums(0, dimensions - 1), pair_sums(dimensions - 1, dimensions);
  return (both.array().colwise() / pair_counts_.replicate<2, 1>().array()).transpose();
}

Matrix by_distance(const Matrix& means, bool subtract_mean) {
  Matrix likeness = means.leftCols(means.cols() - 1);
  if (subtract_mean) likeness.colwise() -= means.col(means.cols() - 1);
  return likeness;
}

SmoothnessTest test_smoothness(const Vector& likeness) {
  const Vector random = likeness.tail(likeness.size() - tested_spaces);
  const auto reaching = static_cast<double>((random.array() >= std::min(likeness[0], likeness[1])).count());
  const double p =
      std::isnan(likeness[0]) ? not_a_number : stats::permutation_p(reaching, random.size(), false);
  return {likeness[0],
          random.mean(),
          quantile(random, 0.005),
          quantile(random, 0.995),
          p,
          p <= strict_level(random.size())};
}

}  // namespace semcortex::semantic
