#pragma once

#include "semcortex/core/matrix.hpp"

namespace semcortex::features {

/// `ppmi` is max(0, log2(observed / expected)), and `lmi` is that times the count.
enum class Weighting { none, ppmi, lmi };

/// Sums of a table of counts. They may be those of a larger table, from which the rows were taken.
struct Marginals {
  Vector rows;
  Vector columns;
  double total = 0;
};

/// A count of 0 gives 0, also in a row or column that nothing uses.
double weighted_count(double count, Index row, Index column, const Marginals& marginals, Weighting weighting);

/// Weights `counts` (items x features, none negative) by its own marginals.
Matrix weighted(Matrix counts, Weighting weighting);

/// Weights some whole columns of a table whose rows have these sums.
Matrix weighted(Matrix columns, Weighting weighting, const Vector& row_sums);

/// The leading part of an uncentred singular value decomposition U S V'.
struct Reduction {
  Matrix vectors;  ///< U S, items x dimensions. In each column the entry of largest magnitude is positive.
  Vector singular_values;
  double share_kept = 0;  ///< Of the sum of squares.
};

/// Keeps `dimensions` components, or as many as `table` has rows or columns if that is fewer.
Reduction reduced(ConstMatrixRef table, Index dimensions);

/// The same for a table that is wider than it is tall, from the product of each of its rows with each.
Reduction reduced_from_products(ConstMatrixRef products, Index dimensions);

/// Completes a reduction from U S with any signs, and the whole table's sum of squares.
Reduction reduction_of(Matrix vectors, double sum_of_squares);

}  // namespace semcortex::features
