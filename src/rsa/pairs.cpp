#include "semcortex/rsa/pairs.hpp"

namespace semcortex::rsa {

Vector condensed(ConstMatrixRef square) {
  const Index conditions = square.rows();
  Vector rdm(pair_count(conditions));
  for (Index i = 0, pair = 0; i < conditions; ++i) {
    for (Index j = i + 1; j < conditions; ++j) rdm[pair++] = square(i, j);
  }
  return rdm;
}

Matrix square_form(std::span<const double> rdm) {
  const Index conditions = condition_count(std::ssize(rdm));
  Matrix square = Matrix::Zero(conditions, conditions);
  for (Index i = 0, pair = 0; i < conditions; ++i) {
    for (Index j = i + 1; j < conditions; ++j) square(i, j) = square(j, i) = rdm[pair++];
  }
  return square;
}

Vector relabelled(std::span<const double> rdm, std::span<const Index> order) {
  const Matrix square = square_form(rdm);
  const Index count = std::ssize(order);
  Vector result(pair_count(count));
  for (Index i = 0, pair = 0; i < count; ++i) {
    for (Index j = i + 1; j < count; ++j) result[pair++] = square(order[i], order[j]);
  }
  return result;
}

}  // namespace semcortex::rsa
