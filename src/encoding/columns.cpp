#include "encoding/columns.hpp"

namespace semcortex::encoding {
namespace {

/// Short stretches are summed in float, which is quick, and the stretches in double, which is precise.
template <class Term>
Row sum_down(Index rows, Index columns, Term term) {
  constexpr Index stretch = 32;
  Row total = Row::Zero(columns);
  RowF partial(columns);
  for (Index first = 0; first < rows; first += stretch) {
    partial.setZero();
    for (Index row = first; row < std::min(first + stretch, rows); ++row) partial += term(row);
    total += partial.cast<double>();
  }
  return total;
}

}  // namespace

Row column_sums(ConstMatrixRefF a) {
  return sum_down(a.rows(), a.cols(), [&](Index row) { return a.row(row).array(); });
}

Row column_dots(ConstMatrixRefF a, ConstMatrixRefF b) {
  return sum_down(a.rows(), a.cols(), [&](Index row) { return a.row(row).array() * b.row(row).array(); });
}

void centre_columns(MatrixRefF a) {
  // Taking the first row away first is exact for a constant column, and spares a large mean's rounding.
  const RowF first = a.row(0);
  a.array().rowwise() -= first;
  const RowF mean = (column_sums(a) / static_cast<double>(a.rows())).cast<float>();
  a.array().rowwise() -= mean;
}

Row lag_one_correlations(ConstMatrixRefF centred) {
  const Index pairs = centred.rows() - 1;
  return column_dots(centred.topRows(pairs), centred.bottomRows(pairs)) / column_dots(centred, centred);
}

Row autoregression(const Row& lag_one, Index samples) {
  return (lag_one + (1 + 4 * lag_one) / static_cast<double>(samples)).min(0.99).max(-0.99);
}

}  // namespace semcortex::encoding
