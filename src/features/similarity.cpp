#include "semcortex/features/similarity.hpp"

#include <cmath>

#include "semcortex/stats/correlation.hpp"

namespace semcortex::features {

Matrix unit_rows(Matrix vectors, Similarity similarity) {
  for (auto row : vectors.rowwise()) {
    const double rounding_noise = 1e-12 * row.norm();
    if (similarity == Similarity::correlation) row.array() -= row.mean();
    const double length = row.norm();
    row /= length > rounding_noise ? length : not_a_number;
  }
  return vectors;
}

Matrix combined(std::span<const Matrix> models, std::span<const double> weights) {
  const double total = as_vector(weights).sum();
  Matrix joined(models.front().rows(), 0);
  for (std::size_t i = 0; i < models.size(); ++i) {
    joined.conservativeResize(Eigen::NoChange, joined.cols() + models[i].cols());
    joined.rightCols(models[i].cols()) = std::sqrt(weights[i] / total) * models[i];
  }
  return joined;
}

Vector similarities_of(ConstMatrixRef units, std::span<const RatedPair> pairs) {
  Vector similarities(pairs.size());
  std::ranges::transform(pairs, similarities.begin(), [&](const RatedPair& pair) {
    return units.row(pair.first).dot(units.row(pair.second));
  });
  return similarities;
}

std::vector<Vector> on_shared_pairs(std::vector<Vector> similarities) {
  for (Vector& own : similarities)
    for (const Vector& other : similarities) own = other.array().isNaN().select(not_a_number, own);
  return similarities;
}

Agreement agreement_with(std::span<const RatedPair> pairs, const Vector& similarities) {
  std::vector<double> people;
  std::vector<double> model;
  for (Index i = 0; i < similarities.size(); ++i) {
    if (std::isnan(similarities[i])) continue;
    people.push_back(pairs[i].rating);
    model.push_back(similarities[i]);
  }
  if (people.size() < 3) return {std::ssize(people)};
  return {std::ssize(people), stats::spearman(people, model), stats::pearson(people, model)};
}

}  // namespace semcortex::features
