#pragma once

#include <Eigen/Core>
#include <limits>
#include <span>

#include "semcortex/core/index.hpp"

#if EIGEN_VERSION_AT_LEAST(5, 0, 0)
namespace Eigen {
using placeholders::all;  // Eigen 5 has it only there, and Eigen 3.4 deprecates that name.
}
#endif

namespace semcortex {

/// Every matrix is row-major, as HDF5, NumPy and the runner's rows are.
template <class T>
using MatrixOf = Eigen::Matrix<T, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
template <class T>
using MapOf = Eigen::Map<MatrixOf<T>>;
template <class T>
using ConstMapOf = Eigen::Map<const MatrixOf<T>>;

using Matrix = MatrixOf<double>;
using MatrixRef = Eigen::Ref<Matrix>;
using ConstMatrixRef = const Eigen::Ref<const Matrix>&;
using Vector = Eigen::VectorXd;

using MatrixF = MatrixOf<float>;
using MatrixRefF = Eigen::Ref<MatrixF>;
using ConstMatrixRefF = const Eigen::Ref<const MatrixF>&;
using VectorF = Eigen::VectorXf;

inline constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();
inline constexpr float not_a_number_f = std::numeric_limits<float>::quiet_NaN();

/// All the values of a contiguous matrix, map or vector.
template <class Dense>
auto values_of(Dense&& dense) {
  return std::span(dense.data(), static_cast<std::size_t>(dense.size()));
}

template <class Dense>
auto row_of(Dense&& matrix, Index row) {
  return std::span(matrix.data() + row * matrix.outerStride(), static_cast<std::size_t>(matrix.cols()));
}

inline Eigen::Map<const Vector> as_vector(std::span<const double> values) {
  return {values.data(), std::ssize(values)};
}

}  // namespace semcortex
