#include "semcortex/decoding/null.hpp"

#include <numbers>

#include "decoding/additive.hpp"
#include "semcortex/numeric/decompositions.hpp"
#include "semcortex/numeric/products.hpp"

namespace semcortex::decoding {
namespace {

/// Orthonormal rows: the constant vector and, if the items differ in it, their typicality.
Matrix kept_directions(const Problem& problem) {
  Vector typicality = Vector::Zero(problem.size());
  for (const Problem::Term& term : problem.terms) typicality += item_effects(term.brain);
  Matrix kept = Matrix::Ones(typicality.norm() > 1e-9 ? 2 : 1, problem.size());
  if (kept.rows() == 2) kept.row(1) = typicality;
  return kept.rowwise().normalized();
}

/// Uniform over the rotations that leave the rows of `kept` alone.
Matrix random_rotation(const Matrix& kept, Random& random) {
  const Index size = kept.cols();
  const Matrix onto_kept = numeric::gram_of_columns(kept);
  const Matrix onto_rest = Matrix::Identity(size, size) - onto_kept;
  Matrix gaussian(size, size);
  for (double& value : values_of(gaussian)) value = random.normal();
  const numeric::Svd svd =
      numeric::thin_svd(numeric::product(onto_rest, numeric::product(gaussian, onto_rest)));
  return numeric::product(svd.left.leftCols(size - kept.rows()), svd.right.topRows(size - kept.rows())) +
         onto_kept;
}

/// Gives each item its effect in `brain`, and the spread that it has there beyond the effects.
Matrix with_items_of(const Matrix& brain, const Matrix& other) {
  const Vector spreads = without_item_effects(brain).rowwise().norm();
  Matrix rest = without_item_effects(other);
  const Vector scales = (spreads.array() / (rest.rowwise().norm().array() + 1e-12)).sqrt();
  rest = without_item_effects(Matrix(scales.asDiagonal() * rest * scales.asDiagonal()));
  return sum_of_effects(item_effects(brain)) + rest * (spreads.norm() / (rest.norm() + 1e-12));
}

/// A rotation spoils the zero diagonal and the items' own traits, and restoring those bends the spectrum, so
/// they are restored in turn.
Matrix surrogate(const Matrix& brain, const Matrix& rotation) {
  constexpr int rounds = 12;
  const numeric::Spectrum original = numeric::symmetric_spectrum(brain);
  Matrix axes = numeric::product(original.vectors, rotation);
  for (int round = 1;; ++round) {
    const Matrix mixed =
        numeric::product(axes, Matrix(original.values.asDiagonal() * axes), {.transpose_a = true});
    Matrix restored = standardised((mixed + mixed.transpose()) / 2) * (brain.norm() / std::numbers::sqrt2);
    restored = with_items_of(brain, restored);
    if (round == rounds) return restored;
    axes = numeric::symmetric_spectrum(restored).vectors;
  }
}

}  // namespace

Problem null_problem(Problem problem, Random random) {
  const Matrix rotation = random_rotation(kept_directions(problem), random);
  for (Problem::Term& term : problem.terms) term.brain = surrogate(term.brain, rotation);
  return problem;
}

}  // namespace semcortex::decoding
