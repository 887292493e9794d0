#include "semcortex/numeric/transposition.hpp"

#include <gtest/gtest.h>

namespace semcortex::numeric {
namespace {

template <class T>
void expect_turned_within_margins(Index rows, Index columns) {
  const MatrixOf<T> from = MatrixOf<T>::NullaryExpr(
      columns, rows + 3, [](Index row, Index column) { return static_cast<T>(1000 * row + column); });
  MatrixOf<T> to = MatrixOf<T>::Constant(rows + 1, columns + 2, -1);
  MatrixOf<T> expected = to;
  expected.topLeftCorner(rows, columns) = from.leftCols(rows).transpose();
  transpose(from.data(), from.cols(), to.data(), to.cols(), rows, columns);
  EXPECT_EQ(to, expected) << rows << " x " << columns;
}

TEST(Transposition, AgreesWithEigenAtEveryRemainder) {
  for (const Index rows : {1, 2, 3, 4, 7, 32, 33, 70}) {
    for (const Index columns : {1, 2, 3, 4, 5, 51}) {
      expect_turned_within_margins<float>(rows, columns);
      expect_turned_within_margins<double>(rows, columns);
    }
  }
}

}  // namespace
}  // namespace semcortex::numeric
