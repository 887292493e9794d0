#pragma once

#include "semcortex/core/matrix.hpp"

// `responses` is voxels x (runs x conditions).
namespace semcortex::rsa {

/// Makes a voxel NaN throughout if it is anywhere NaN or infinite, or is constant and those are not kept.
void mark_unusable_voxels(MatrixF& responses, bool keep_constant);

/// Gives each column mean 0 and variance 1 over the usable voxels.
void zscore_volumes(MatrixF& responses);

/// Gives each voxel mean 0 and variance 1 over the conditions of each run; a constant one becomes 0.
void zscore_voxels(MatrixF& responses, Index conditions);

MatrixF mean_of_runs(const MatrixF& responses, Index conditions);

}  // namespace semcortex::rsa
