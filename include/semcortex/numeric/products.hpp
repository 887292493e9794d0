#pragma once

#include "semcortex/core/matrix.hpp"

namespace semcortex::numeric {

/// out = scale * op(a) * op(b) + keep * out.
struct Product {
  bool transpose_a = false;
  bool transpose_b = false;
  double scale = 1.0;
  double keep = 0.0;
};

/// Large products go through here: the libraries behind it pick their vector instructions at run time,
/// which Eigen's operator* does not. Each runs on the calling thread alone.
void multiply(ConstMatrixRefF a, ConstMatrixRefF b, MatrixRefF out, Product how = {});
void multiply(ConstMatrixRef a, ConstMatrixRef b, MatrixRef out, Product how = {});

MatrixF product(ConstMatrixRefF a, ConstMatrixRefF b, Product how = {});
Matrix product(ConstMatrixRef a, ConstMatrixRef b, Product how = {});

/// a a' and a' a, at half the cost of the general product.
Matrix gram_of_rows(ConstMatrixRef a);
Matrix gram_of_columns(ConstMatrixRef a);

/// Call once at start-up: ranks, not threads, share out the cores.
void use_one_thread();

}  // namespace semcortex::numeric
