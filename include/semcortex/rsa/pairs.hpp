#pragma once

#include <cmath>

#include "semcortex/core/matrix.hpp"

// A dissimilarity matrix (RDM) is held as its upper triangle, row by row: (0,1), (0,2), ..., (1,2), ...
namespace semcortex::rsa {

constexpr Index pair_count(Index conditions) { return conditions * (conditions - 1) / 2; }

/// The inverse of pair_count, rounded down.
inline Index condition_count(Index pairs) {
  return static_cast<Index>((1 + std::sqrt(1 + 8 * static_cast<double>(pairs))) / 2);
}

/// For first < second.
constexpr Index pair_index(Index first, Index second, Index conditions) {
  return first * conditions - first * (first + 1) / 2 + second - first - 1;
}

Vector condensed(ConstMatrixRef square);

/// Symmetric, with a zero diagonal.
Matrix square_form(std::span<const double> rdm);

/// The RDM whose pair (i, j) is the given one's (order[i], order[j]): a shuffle or a selection.
Vector relabelled(std::span<const double> rdm, std::span<const Index> order);

}  // namespace semcortex::rsa
