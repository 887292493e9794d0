#include "semcortex/decoding/null.hpp"

#include <numbers>

#include "semcortex/numeric/decompositions.hpp"
#include "semcortex/numeric/products.hpp"

namespace semcortex::decoding {
namespace {

Matrix double_centred(Matrix square) {
  square.colwise() -= Vector(square.rowwise().mean());
  square.rowwise() -= Eigen::RowVectorXd(square.colwise().mean());
  return square;
}

/// Uniform over the rotations that leave the constant vector, and so a matrix's mean, alone.
Matrix random_rotation(Index size, Random& random) {
  Matrix gaussian(size, size);
  for (double& value : values_of(gaussian)) value = random.normal();
  const numeric::Svd svd = numeric::thin_svd(double_centred(gaussian));
  return numeric::product(svd.left.leftCols(size - 1), svd.right.topRows(size - 1)).array() +
         1.0 / static_cast<double>(size);
}

/// A rotation spoils the zero diagonal, and restoring that bends the spectrum, so the two are restored in
/// turn.
Matrix surrogate(const Matrix& brain, const Matrix& rotation) {
  constexpr int rounds = 12;
  const numeric::Spectrum original = numeric::symmetric_spectrum(brain);
  Matrix axes = numeric::product(original.vectors, rotation);
  for (int round = 1;; ++round) {
    const Matrix mixed =
        numeric::product(axes, Matrix(original.values.asDiagonal() * axes), {.transpose_a = true});
    Matrix restored = standardised((mixed + mixed.transpose()) / 2) * (brain.norm() / std::numbers::sqrt2);
    if (round == rounds) return restored;
    axes = numeric::symmetric_spectrum(restored).vectors;
  }
}

}  // namespace

Problem null_problem(Problem problem, Random random) {
  const Matrix rotation = random_rotation(problem.size(), random);
  for (Problem::Term& term : problem.terms) term.brain = surrogate(term.brain, rotation);
  return problem;
}

}  // namespace semcortex::decoding
