#include "decoding/additive.hpp"

namespace semcortex::decoding {

Vector item_effects(ConstMatrixRef square) {
  const Vector sums = square.rowwise().sum();
  if (square.rows() <= 2) return sums / 2;
  const auto size = static_cast<double>(square.rows());
  return (sums.array() - sums.sum() / (2 * (size - 1))) / (size - 2);
}

Matrix sum_of_effects(const Vector& effects) {
  Matrix sums = effects.replicate(1, effects.size());
  sums.rowwise() += effects.transpose();
  sums.diagonal().setZero();
  return sums;
}

}  // namespace semcortex::decoding
