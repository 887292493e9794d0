#pragma once

#include <functional>

#include "semcortex/core/matrix.hpp"

namespace semcortex::numeric {

/// Sets `out` to a symmetric matrix times `in`.
using SymmetricProduct = std::function<void(std::span<const double> in, std::span<double> out)>;

/// The eigenvectors of the `count` largest eigenvalues, one a row and largest first, by restarted Lanczos
/// iteration. The matrix is `size` x `size`, which must exceed `count`, and is known only by its products.
Matrix leading_eigenvectors(const SymmetricProduct& multiply, Index size, Index count);

}  // namespace semcortex::numeric
