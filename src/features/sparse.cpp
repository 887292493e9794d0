#include "semcortex/features/sparse.hpp"

#include <Spectra/SymEigsSolver.h>

#include "semcortex/core/error.hpp"

namespace semcortex::features {
namespace {

/// x -> A'A x in one pass over A, in the form that Spectra calls.
struct ColumnProducts {
  using Scalar = double;
  const SparseTable& table;

  [[nodiscard]] Index rows() const { return table.cols(); }
  [[nodiscard]] Index cols() const { return table.cols(); }

  void perform_op(const double* in, double* out) const {
    const Eigen::Map<const Vector> x(in, cols());
    std::fill_n(out, cols(), 0.0);
    for (Index row = 0; row < table.rows(); ++row) {
      const double projection = table.row(row).dot(x);
      for (SparseTable::InnerIterator entry(table, row); entry; ++entry)
        out[entry.index()] += projection * entry.value();
    }
  }
};

/// The leading right singular vectors, one a column, by restarted Lanczos iteration.
Matrix leading_axes(const SparseTable& table, Index count) {
  ColumnProducts products{table};
  Spectra::SymEigsSolver<ColumnProducts> solver(products, count, std::min(2 * count + 20, table.cols()));
  solver.init();
  solver.compute(Spectra::SortRule::LargestAlge, 1000, 1e-9);
  ensure(solver.info() == Spectra::CompInfo::Successful, "the truncated SVD to converge");
  return solver.eigenvectors();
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
