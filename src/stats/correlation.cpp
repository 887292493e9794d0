#include "semcortex/stats/correlation.hpp"

#include <algorithm>

#include "semcortex/core/error.hpp"
#include "semcortex/numeric/ranks.hpp"

namespace semcortex::stats {

double pearson(std::span<const double> x, std::span<const double> y) {
  ensure(x.size() == y.size(), "equally long series in a correlation");
  if (x.empty()) return not_a_number;
  // Subtracting a member first makes a constant series exactly zero, which its rounded mean would not.
  Vector left = as_vector(x).array() - x[0];
  Vector right = as_vector(y).array() - y[0];
  left.array() -= left.mean();
  right.array() -= right.mean();
  return std::clamp(left.dot(right) / (left.norm() * right.norm()), -1.0, 1.0);
}

double spearman(std::span<const double> x, std::span<const double> y) {
  if (as_vector(x).hasNaN() || as_vector(y).hasNaN()) return not_a_number;
  return pearson(values_of(numeric::mid_ranks(x)), values_of(numeric::mid_ranks(y)));
}

}  // namespace semcortex::stats
