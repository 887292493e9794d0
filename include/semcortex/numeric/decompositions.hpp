#pragma once

#include "semcortex/core/matrix.hpp"

namespace semcortex::numeric {

/// symmetric = vectors' * diag(values) * vectors: one eigenvector a row, largest eigenvalue first.
struct Spectrum {
  Vector values;
  Matrix vectors;
};

Spectrum symmetric_spectrum(Matrix symmetric);

/// Only the `count` largest eigenvalues and their vectors.
Spectrum leading_spectrum(Matrix symmetric, Index count);

/// a = left * diag(values) * right, with min(rows, columns) values, largest first.
struct Svd {
  Matrix left;
  Vector values;
  Matrix right;
};

Svd thin_svd(Matrix a);

/// Throws std::runtime_error if the matrix is not positive definite.
Matrix inverse_of_positive_definite(Matrix symmetric);

/// `rows` times that inverse, which is not formed. Throws likewise.
Matrix divided_by_positive_definite(Matrix rows, Matrix symmetric);

/// The lower triangular L with L L' = symmetric. Throws likewise.
Matrix cholesky_factor(Matrix symmetric);

}  // namespace semcortex::numeric
