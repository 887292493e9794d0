#pragma once

#include <span>
#include <vector>

#include "semcortex/core/matrix.hpp"

namespace semcortex::features {

enum class Similarity { correlation, cosine };

/// Rows whose dot products are their similarities. A row without a direction (zero, or constant under
/// correlation, or not finite) becomes NaN.
Matrix unit_rows(Matrix vectors, Similarity similarity);

/// Joins models, given as unit rows for the same items, side by side. The similarity of two items is then
/// the weighted mean of their similarities in each model.
Matrix combined(std::span<const Matrix> models, std::span<const double> weights);

struct RatedPair {
  Index first = 0;
  Index second = 0;
  double rating = 0;
};

/// The similarity of each pair of unit rows.
Vector similarities_of(ConstMatrixRef units, std::span<const RatedPair> pairs);

/// Each model's similarities, with NaN wherever any model has it.
std::vector<Vector> on_shared_pairs(std::vector<Vector> similarities);

struct Agreement {
  Index pairs = 0;
  double spearman = not_a_number;
  double pearson = not_a_number;
};

/// Over the pairs whose similarity is not NaN. Fewer than three give NaN.
Agreement agreement_with(std::span<const RatedPair> pairs, const Vector& similarities);

}  // namespace semcortex::features
