#pragma once

#include <vector>

#include "semcortex/core/matrix.hpp"
#include "semcortex/core/random.hpp"
#include "semcortex/numeric/decompositions.hpp"

// Weights are voxels x features, and components are rows over the features.
namespace semcortex::semantic {

/// How often each of so many items is drawn in one bootstrap resample.
VectorF resample_counts(Index items, Random random);

/// Row 0 is the mean of the weights, each counted so many times. The rest are their centred cross-products.
MatrixF scatter_of(ConstMatrixRefF weights, const VectorF& counts);

struct Scatter {
  Index voxels;
  ConstMapOf<float> values;  ///< From `scatter_of`.
};

/// That of all the parts' voxels together, with the divisor n - 1.
Matrix covariance_of(std::span<const Scatter> parts);

/// The leading components, each signed so that its largest coefficient is positive.
numeric::Spectrum principal_components(Matrix covariance, Index count);

/// The same from the weights themselves, each counted so many times.
MatrixF components_of(ConstMatrixRefF weights, const VectorF& counts, Index count);

/// For each component, its partner among `candidates` in the stable matching by absolute cosine. Both sides
/// rank by the same number, so Gale and Shapley's result is that of taking the best free pair each time.
std::vector<Index> stable_matches(ConstMatrixRefF components, ConstMatrixRefF candidates);

/// The leading components of bootstrap resamples, without a covariance matrix for each. They are exact within
/// the whole sample's first `head_size` components, and right to first order outside them.
struct ResampledComponents {
  static constexpr Index head_size = 64;

  ConstMapOf<float> weights;
  MatrixF basis;           ///< Every component of the whole sample.
  VectorF variances;       ///< Along each of those.
  ConstMapOf<float> head;  ///< The weights' coordinates on the first ones.

  /// `count` components for each row of counts in turn.
  [[nodiscard]] MatrixF of(ConstMatrixRefF resamples, Index count) const;
};

}  // namespace semcortex::semantic
