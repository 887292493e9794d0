#pragma once

#include <vector>

#include "semcortex/core/matrix.hpp"

namespace semcortex::vision {

/// An order of the rows of `points` in which each run of `run` rows lies close together.
std::vector<Index> order_by_nearness(ConstMatrixRefF points, Index run);

}  // namespace semcortex::vision
