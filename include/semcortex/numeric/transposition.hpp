#pragma once

#include <algorithm>

#include "semcortex/core/matrix.hpp"

namespace semcortex::numeric {

/// Fills rows x columns of `to`. Eigen's own copy goes value by value, and uses one value of each cache line.
template <class T>
void transpose(const T* from, Index from_stride, T* to, Index to_stride, Index rows, Index columns) {
  constexpr Index side = 16 / sizeof(T);  // Eigen turns such a square within registers.
  constexpr Index strip = 32;
  using Square = Eigen::Matrix<T, side, side, Eigen::RowMajor>;
  using Stride = Eigen::OuterStride<>;
  const Index whole_rows = rows / side * side;
  const Index whole_columns = columns / side * side;
  for (Index top = 0; top < whole_rows; top += strip) {
    const Index bottom = std::min(whole_rows, top + strip);
    for (Index left = 0; left < whole_columns; left += side) {
      for (Index row = top; row < bottom; row += side) {
        Square square =
            Eigen::Map<const Square, 0, Stride>(from + left * from_stride + row, Stride(from_stride));
        square.transposeInPlace();
        Eigen::Map<Square, 0, Stride>(to + row * to_stride + left, Stride(to_stride)) = square;
      }
    }
    for (Index column = whole_columns; column < columns; ++column)
      for (Index row = top; row < bottom; ++row)
        to[row * to_stride + column] = from[column * from_stride + row];
  }
  for (Index row = whole_rows; row < rows; ++row)
    for (Index column = 0; column < columns; ++column)
      to[row * to_stride + column] = from[column * from_stride + row];
}

inline void transpose(ConstMatrixRefF from, MatrixRefF to) {
  transpose(from.data(), from.outerStride(), to.data(), to.outerStride(), from.cols(), from.rows());
}

}  // namespace semcortex::numeric
