#include "semcortex/numeric/products.hpp"

#include <cblas.h>
#include <dnnl.h>
#include <omp.h>

#include "semcortex/core/error.hpp"

namespace semcortex::numeric {
namespace {

template <class Operand>
Index rows_of(const Operand& operand, bool transposed) {
  return transposed ? operand.cols() : operand.rows();
}

/// Checks the shapes and returns the length of the sums. An empty product is settled here, and gives 0.
template <class Operand, class Out>
Index depth_to_multiply(const Operand& a, const Operand& b, Out& out, const Product& how) {
  const Index depth = rows_of(a, !how.transpose_a);
  ensure(depth == rows_of(b, how.transpose_b) && out.rows() == rows_of(a, how.transpose_a) &&
             out.cols() == rows_of(b, !how.transpose_b),
         "matching shapes in a product");
  if (depth == 0 && how.keep == 0) out.setZero();
  if (depth == 0) out *= static_cast<typename Out::Scalar>(how.keep);
  return out.size() == 0 ? 0 : depth;
}

template <class Result, class Operand>
Result new_product(const Operand& a, const Operand& b, Product how) {
  Result out(rows_of(a, how.transpose_a), rows_of(b, !how.transpose_b));
  how.keep = 0;
  multiply(a, b, out, how);
  return out;
}

CBLAS_TRANSPOSE blas_flag(bool transposed) { return transposed ? CblasTrans : CblasNoTrans; }

Matrix gram(ConstMatrixRef a, bool transposed) {
  const Index size = rows_of(a, transposed);
  Matrix out = Matrix::Zero(size, size);
  if (a.size() == 0) return out;
  cblas_dsyrk(CblasRowMajor, CblasLower, blas_flag(transposed), static_cast<int>(size),
              static_cast<int>(rows_of(a, !transposed)), 1.0, a.data(), static_cast<int>(a.outerStride()),
              0.0, out.data(), static_cast<int>(size));
  out.triangularView<Eigen::StrictlyUpper>() = out.transpose();
  return out;
}

}  // namespace

void multiply(ConstMatrixRefF a, ConstMatrixRefF b, MatrixRefF out, Product how) {
  const Index depth = depth_to_multiply(a, b, out, how);
  if (depth == 0) return;
  const dnnl_status_t status =
      dnnl_sgemm(how.transpose_a ? 'T' : 'N', how.transpose_b ? 'T' : 'N', out.rows(), out.cols(), depth,
                 static_cast<float>(how.scale), a.data(), a.outerStride(), b.data(), b.outerStride(),
                 static_cast<float>(how.keep), out.data(), out.outerStride());
  ensure(status == dnnl_success, "oneDNN to accept a product");
}

void multiply(ConstMatrixRef a, ConstMatrixRef b, MatrixRef out, Product how) {
  const Index depth = depth_to_multiply(a, b, out, how);
  if (depth == 0) return;
  cblas_dgemm(CblasRowMajor, blas_flag(how.transpose_a), blas_flag(how.transpose_b),
              static_cast<int>(out.rows()), static_cast<int>(out.cols()), static_cast<int>(depth), how.scale,
              a.data(), static_cast<int>(a.outerStride()), b.data(), static_cast<int>(b.outerStride()),
              how.keep, out.data(), static_cast<int>(out.outerStride()));
}

MatrixF product(ConstMatrixRefF a, ConstMatrixRefF b, Product how) { return new_product<MatrixF>(a, b, how); }
Matrix product(ConstMatrixRef a, ConstMatrixRef b, Product how) { return new_product<Matrix>(a, b, how); }

Matrix gram_of_rows(ConstMatrixRef a) { return gram(a, false); }
Matrix gram_of_columns(ConstMatrixRef a) { return gram(a, true); }

void use_one_thread() {
  omp_set_num_threads(1);
  openblas_set_num_threads(1);
}

}  // namespace semcortex::numeric
