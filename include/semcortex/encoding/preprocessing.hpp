#pragma once

#include <vector>

#include "semcortex/core/matrix.hpp"
#include "semcortex/encoding/runs.hpp"

namespace semcortex::encoding {

/// The odd number of samples nearest to `seconds`.
Index median_window(double seconds, double tr_seconds);

/// Subtracts from each column its median over `window` rows, mirrored at both ends. Values must be finite.
void subtract_running_median(MatrixRefF run, Index window);

/// Gives each column mean 0 and variance 1. A constant or non-finite column becomes NaN.
void z_score(MatrixRefF run);

/// Orthonormal rows that span the centred columns of `confounds`.
/// The confounds lose their drift as the responses do, since it would otherwise come back with them.
MatrixF confound_basis(const Matrix& confounds, Index window);

/// What is done to every run of a series.
struct Cleaning {
  Runs runs;
  Index window = 0;                     ///< Of the running median; 0 for none.
  std::vector<MatrixF> confounds = {};  ///< One `confound_basis` a run, or none at all.
};

/// Removes drift and confounds from samples x voxels, then z-scores, all within runs.
/// A voxel that is constant or not finite in any run becomes NaN throughout.
void clean(MatrixRefF responses, const Cleaning& cleaning);

/// The columns of cleaned responses that are not NaN.
std::vector<Index> usable_voxels(ConstMatrixRefF cleaned);

struct TestResponses {
  MatrixF mean;              ///< Samples x voxels, z-scored again in each run.
  VectorF ceiling;           ///< The r that a perfect model would reach. NaN with a single repeat.
  VectorF reliable_ceiling;  ///< The same, but NaN where it is not above zero at p < .05.
};

/// Averages the cleaned repeats of the test stimuli.
TestResponses average_repeats(std::span<const MatrixF> repeats, const Runs& runs);

}  // namespace semcortex::encoding
