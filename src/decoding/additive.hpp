#pragma once

#include "semcortex/core/matrix.hpp"

namespace semcortex::decoding {

/// The least-squares e in square(i, j) = e(i) + e(j), i != j, for a symmetric matrix with a zero diagonal.
Vector item_effects(ConstMatrixRef square);

/// e(i) + e(j), with a zero diagonal.
Matrix sum_of_effects(const Vector& effects);

/// What the item effects leave. Every row of it sums to zero.
inline Matrix without_item_effects(ConstMatrixRef square) {
  return square - sum_of_effects(item_effects(square));
}

}  // namespace semcortex::decoding
