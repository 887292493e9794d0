#include "semcortex/numeric/decompositions.hpp"

#include <complex>
#define LAPACK_COMPLEX_CPP  // Otherwise C's complex.h defines the macro I.
#define HAVE_LAPACK_CONFIG_H
#include <lapacke.h>

#include <vector>

#include "semcortex/core/error.hpp"
#include "semcortex/numeric/single_precision.hpp"

// LAPACK is called as column-major, where a row-major matrix is its own transpose: that saves two copies.
namespace semcortex::numeric {
namespace {

void check_lapack(lapack_int info, const char* what) {
  if (info != 0) throw std::runtime_error(fmt::format("{} failed (LAPACK code {})", what, info));
}

template <class T>
lapack_int side_of(const MatrixOf<T>& symmetric) {
  ensure(symmetric.rows() == symmetric.cols() && symmetric.size() > 0, "a square matrix that is not empty");
  return static_cast<lapack_int>(symmetric.rows());
}

Spectrum largest_first(Vector values, Matrix vectors) {
  values.reverseInPlace();
  vectors.colwise().reverseInPlace();
  return {std::move(values), std::move(vectors)};
}

template <class T, class Solver>
Spectrum leading_by(Solver syevr, MatrixOf<T>& symmetric, Index count) {
  const lapack_int side = side_of(symmetric);
  ensure(count >= 1 && count <= side, "no more eigenvalues than rows");
  Eigen::VectorX<T> values(side);
  MatrixOf<T> vectors(count, side);
  std::vector<lapack_int> support(2 * count);
  lapack_int found = 0;
  check_lapack(syevr(LAPACK_COL_MAJOR, 'V', 'I', 'L', side, symmetric.data(), side, 0, 0,
                     side - static_cast<lapack_int>(count) + 1, side, 0, &found, values.data(),
                     vectors.data(), side, support.data()),
               "an eigendecomposition");
  return largest_first(values.head(count).template cast<double>(), vectors.template cast<double>());
}

}  // namespace

Spectrum symmetric_spectrum(Matrix symmetric) {
  const lapack_int side = side_of(symmetric);
  Vector values(side);
  check_lapack(LAPACKE_dsyevd(LAPACK_COL_MAJOR, 'V', 'L', side, symmetric.data(), side, values.data()),
               "an eigendecomposition");
  return largest_first(std::move(values), std::move(symmetric));
}

Spectrum leading_spectrum(Matrix symmetric, Index count) {
  return leading_by(LAPACKE_dsyevr, symmetric, count);
}

Spectrum rough_leading_spectrum(MatrixF symmetric, Index count) {
  const lapack_int side = side_of(symmetric);
  if (8 * count < side) return leading_by(LAPACKE_ssyevr, symmetric, count);
  VectorF values(side);
  // LAPACK gives the size of its workspace as a float, which can round a large one down.
  std::vector<float> work(1 + 6 * side + 2 * symmetric.size());
  std::vector<lapack_int> indices(3 + 5 * side);
  check_lapack(LAPACKE_ssyevd_work(LAPACK_COL_MAJOR, 'V', 'L', side, symmetric.data(), side, values.data(),
                                   work.data(), static_cast<lapack_int>(work.size()), indices.data(),
                                   static_cast<lapack_int>(indices.size())),
               "an eigendecomposition");
  return largest_first(values.tail(count).cast<double>(), symmetric.bottomRows(count).cast<double>());
}

Svd thin_svd(Matrix a) {
  ensure(a.size() > 0, "a matrix that is not empty");
  const auto rows = static_cast<lapack_int>(a.rows());
  const auto columns = static_cast<lapack_int>(a.cols());
  const lapack_int count = std::min(rows, columns);
  Svd svd{Matrix(rows, count), Vector(count), Matrix(count, columns)};
  check_lapack(LAPACKE_dgesdd(LAPACK_COL_MAJOR, 'S', columns, rows, a.data(), columns, svd.values.data(),
                              svd.right.data(), columns, svd.left.data(), count),
               "a singular value decomposition");
  return svd;
}

Matrix cholesky_factor(Matrix symmetric) {
  const lapack_int side = side_of(symmetric);
  check_lapack(LAPACKE_dpotrf(LAPACK_COL_MAJOR, 'U', side, symmetric.data(), side),
               "a Cholesky factorisation");
  symmetric.triangularView<Eigen::StrictlyUpper>().setZero();
  return symmetric;
}

Matrix inverse_of_positive_definite(Matrix symmetric) {
  Matrix inverse = cholesky_factor(std::move(symmetric));
  const lapack_int side = side_of(inverse);
  check_lapack(LAPACKE_dpotri(LAPACK_COL_MAJOR, 'U', side, inverse.data(), side), "a matrix inversion");
  inverse.triangularView<Eigen::StrictlyUpper>() = inverse.transpose();
  return inverse;
}

Matrix divided_by_positive_definite(Matrix rows, Matrix symmetric) {
  const Matrix factor = cholesky_factor(std::move(symmetric));
  const lapack_int side = side_of(factor);
  ensure(rows.cols() == side, "rows as long as the matrix is wide");
  check_lapack(LAPACKE_dpotrs(LAPACK_COL_MAJOR, 'U', side, static_cast<lapack_int>(rows.rows()),
                              factor.data(), side, rows.data(), side),
               "solving equations");
  return rows;
}

}  // namespace semcortex::numeric
