#include "semcortex/features/weighting.hpp"

#include <cmath>

#include "semcortex/core/error.hpp"
#include "semcortex/numeric/decompositions.hpp"
#include "semcortex/numeric/products.hpp"

namespace semcortex::features {
namespace {

/// A square matrix with these products of its rows, and so with the U and S of any table that has them.
/// Decomposing the products of unit-length rows keeps rare words accurate beside frequent ones.
Matrix square_equivalent(ConstMatrixRef products) {
  const Vector lengths = products.diagonal().cwiseSqrt();
  const Vector inverse = (lengths.array() > 0).select(lengths.cwiseInverse(), 0.0);
  const auto cosines = numeric::symmetric_spectrum(inverse.asDiagonal() * products * inverse.asDiagonal());
  const double noise = cosines.values[0] * 1e-14;
  const Vector roots = (cosines.values.array() > noise).select(cosines.values, 0.0).cwiseSqrt();
  return lengths.asDiagonal() * cosines.vectors.transpose() * roots.asDiagonal();
}

/// The first of the entries that tie for the largest magnitude, so that rounding does not choose the sign.
double dominant_entry(const Vector& column) {
  const double nearly_largest = column.cwiseAbs().maxCoeff() * (1 - 1e-9);
  return *std::find_if(column.begin(), column.end(),
                       [&](double x) { return !(std::abs(x) < nearly_largest); });
}

Reduction reduced_narrow(ConstMatrixRef narrow, Index dimensions) {
  ensure(dimensions > 0, "at least one dimension");
  const numeric::Svd svd = numeric::thin_svd(narrow);
  // Projecting, unlike scaling U, leaves an empty row exactly zero.
  const auto axes = svd.right.topRows(std::min(dimensions, svd.right.rows()));
  return reduction_of(numeric::product(narrow, axes, {.transpose_b = true}), svd.values.squaredNorm());
}

}  // namespace

double weighted_count(double count, Index row, Index column, const Marginals& marginals,
                      Weighting weighting) {
  if (weighting == Weighting::none || count == 0) return count;
  const double ratio = count * marginals.total / (marginals.rows[row] * marginals.columns[column]);
  const double information = ratio > 1 ? std::log2(ratio) : 0.0;
  return weighting == Weighting::lmi ? count * information : information;
}

Matrix weighted(Matrix counts, Weighting weighting) {
  const Vector row_sums = counts.rowwise().sum();
  return weighted(std::move(counts), weighting, row_sums);
}

Matrix weighted(Matrix columns, Weighting weighting, const Vector& row_sums) {
  Marginals marginals{row_sums, Vector::Zero(columns.cols()), row_sums.sum()};
  for (const auto& row : columns.rowwise()) marginals.columns += row.transpose();
  for (Index row = 0; row < columns.rows(); ++row)
    for (Index column = 0; column < columns.cols(); ++column)
      columns(row, column) = weighted_count(columns(row, column), row, column, marginals, weighting);
  return columns;
}

Reduction reduced(ConstMatrixRef table, Index dimensions) {
  if (table.rows() < table.cols()) return reduced_from_products(numeric::gram_of_rows(table), dimensions);
  return reduced_narrow(table, dimensions);
}

Reduction reduced_from_products(ConstMatrixRef products, Index dimensions) {
  return reduced_narrow(square_equivalent(products), dimensions);
}

Reduction reduction_of(Matrix vectors, double sum_of_squares) {
  for (auto column : vectors.colwise())
    if (dominant_entry(column) < 0) column = 0.0 - column.array();
  Vector singular_values = vectors.colwise().norm();
  const double share_kept = sum_of_squares > 0 ? singular_values.squaredNorm() / sum_of_squares : 0.0;
  return {std::move(vectors), std::move(singular_values), share_kept};
}

}  // namespace semcortex::features
