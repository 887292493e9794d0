#include "semcortex/features/sparse.hpp"

#include "semcortex/numeric/lanczos.hpp"

namespace semcortex::features {
namespace {

/// The leading right singular vectors, one a column. Each product with A'A is one pass over A.
Matrix leading_axes(const SparseTable& table, Index count) {
  const auto multiply = [&](std::span<const double> in, std::span<double> out) {
    std::ranges::fill(out, 0.0);
    for (Index row = 0; row < table.rows(); ++row) {
      const double projection = table.row(row).dot(as_vector(in));
      for (SparseTable::InnerIterator entry(table, row); entry; ++entry)
        out[entry.index()] += projection * entry.value();
    }
  };
  return numeric::leading_eigenvectors(multiply, table.cols(), count).transpose();
}

}  // namespace

SparseTable weighted(SparseTable counts, Weighting weighting, const Marginals& marginals) {
  for (Index row = 0; row < counts.rows(); ++row)
    for (SparseTable::InnerIterator entry(counts, row); entry; ++entry)
      entry.valueRef() = weighted_count(entry.value(), row, entry.index(), marginals, weighting);
  counts.prune(0.0, 0.0);
  return counts;
}

Reduction reduced(const SparseTable& table, Index dimensions) {
  constexpr Index longest_dense_side = 256;
  if (std::min(table.rows(), table.cols()) <= std::max(longest_dense_side, 2 * dimensions))
    return reduced(Matrix(table), dimensions);
  return reduction_of(table * leading_axes(table, dimensions), table.squaredNorm());
}

}  // namespace semcortex::features
