#pragma once

#include "semcortex/semantic/smoothness.hpp"

namespace semcortex::semantic {

/// One value in each space of a batch.
using Lanes = Eigen::Array<float, 1, spaces_at_once>;

inline Eigen::Map<Lanes> lanes_at(float* values) { return Eigen::Map<Lanes>(values); }

/// The sums over the voxels of the products of 1 and the axes. All but `counted` of the rows are zero.
Matrix moments_of(ConstMatrixRefF coordinates, Index counted);

/// Maps each space's share of voxels x (axes x spaces) linearly, so that its moments become `wanted`.
void match_moments(MatrixF& coordinates, const Matrix& wanted);

}  // namespace semcortex::semantic
