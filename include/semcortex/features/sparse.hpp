#pragma once

#include <Eigen/SparseCore>

#include "semcortex/features/weighting.hpp"

namespace semcortex::features {

using SparseTable = Eigen::SparseMatrix<double, Eigen::RowMajor>;

SparseTable weighted(SparseTable counts, Weighting weighting, const Marginals& marginals);

/// As for a dense table. A large one stays sparse, and only its leading components are found.
Reduction reduced(const SparseTable& table, Index dimensions);

}  // namespace semcortex::features
