#pragma once

#include "semcortex/core/matrix.hpp"

// Sums down the columns of samples x voxels. They go row by row, which Eigen's colwise() does not.
namespace semcortex::encoding {

using Row = Eigen::Array<double, 1, Eigen::Dynamic>;
using RowF = Eigen::Array<float, 1, Eigen::Dynamic>;

Row column_sums(ConstMatrixRefF a);

/// For each column, the sum of a * b.
Row column_dots(ConstMatrixRefF a, ConstMatrixRefF b);

void centre_columns(MatrixRefF a);

/// Each centred column's correlation with itself one row later.
Row lag_one_correlations(ConstMatrixRefF centred);

/// The AR(1) coefficient behind such correlations, with Kendall's correction for a short series.
Row autoregression(const Row& lag_one, Index samples);

}  // namespace semcortex::encoding
