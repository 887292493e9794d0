#include "semcortex/semantic/components.hpp"

#include <cmath>

#include "semcortex/numeric/products.hpp"
#include "semcortex/numeric/single_precision.hpp"

namespace semcortex::semantic {
namespace {

Eigen::RowVectorXf counted_mean(ConstMatrixRefF rows, const VectorF& counts) {
  Eigen::RowVectorXd sum = Eigen::RowVectorXd::Zero(rows.cols());
  for (Index row = 0; row < rows.rows(); ++row)
    if (counts[row] > 0) sum += (counts[row] * rows.row(row)).cast<double>();
  return (sum / counts.sum()).cast<float>();
}

/// Adds to the lower triangle only, in panels, which saves nearly half the work.
void add_cross_products(ConstMatrixRefF rows, MatrixRefF sums) {
  constexpr Index panel = 192;
  for (Index first = 0; first < rows.cols(); first += panel) {
    const Index width = std::min(panel, rows.cols() - first);
    const Index below = rows.cols() - first;
    numeric::multiply(rows.rightCols(below), rows.middleCols(first, width),
                      sums.block(first, first, below, width), {.transpose_a = true, .keep = 1});
  }
}

Matrix counted_covariance(ConstMatrixRefF weights, const VectorF& counts) {
  const MatrixF scatter = scatter_of(weights, counts);
  return scatter.bottomRows(weights.cols()).cast<double>() / (counts.sum() - 1);
}

}  // namespace

VectorF resample_counts(Index items, Random random) {
  VectorF counts = VectorF::Zero(items);
  for (Index draw = 0; draw < items; ++draw) ++counts[random.below(items)];
  return counts;
}

MatrixF scatter_of(ConstMatrixRefF weights, const VectorF& counts) {
  MatrixF scatter = MatrixF::Zero(weights.cols() + 1, weights.cols());
  scatter.row(0) = counted_mean(weights, counts);
  auto sums = scatter.bottomRows(weights.cols());
  MatrixF centred(std::min<Index>(1024, weights.rows()), weights.cols());
  for (Index row = 0; row < weights.rows();) {
    Index filled = 0;
    for (; row < weights.rows() && filled < centred.rows(); ++row)
      if (counts[row] > 0)
        centred.row(filled++) = std::sqrt(counts[row]) * (weights.row(row) - scatter.row(0));
    add_cross_products(centred.topRows(filled), sums);
  }
  sums.triangularView<Eigen::StrictlyUpper>() = sums.transpose();
  return scatter;
}

Matrix covariance_of(std::span<const Scatter> parts) {
  const Index features = parts.front().values.cols();
  Matrix means(parts.size(), features);
  Vector voxels(parts.size());
  Matrix sums = Matrix::Zero(features, features);
  for (Index part = 0; part < means.rows(); ++part) {
    means.row(part) = parts[part].values.row(0).cast<double>();
    voxels[part] = static_cast<double>(parts[part].voxels);
    sums += parts[part].values.bottomRows(features).cast<double>();
  }
  means.rowwise() -= ((voxels.asDiagonal() * means).colwise().sum() / voxels.sum()).eval();
  const double scale = 1 / (voxels.sum() - 1);
  numeric::multiply(Matrix(voxels.asDiagonal() * means), means, sums,
                    {.transpose_a = true, .scale = scale, .keep = scale});
  return sums;
}

numeric::Spectrum principal_components(Matrix covariance, Index count) {
  numeric::Spectrum found = count < covariance.rows()
                                ? numeric::rough_leading_spectrum(covariance.cast<float>(), count)
                                : numeric::symmetric_spectrum(std::move(covariance));
  found.values = found.values.cwiseMax(0);
  for (auto component : found.vectors.rowwise())
    if (component.maxCoeff() < -component.minCoeff()) component *= -1;
  return found;
}

MatrixF components_of(ConstMatrixRefF weights, const VectorF& counts, Index count) {
  return principal_components(counted_covariance(weights, counts), count).vectors.cast<float>();
}

std::vector<Index> stable_matches(ConstMatrixRefF components, ConstMatrixRefF candidates) {
  MatrixF likeness = numeric::product(components, candidates, {.transpose_b = true}).cwiseAbs();
  std::vector<Index> partners(components.rows());
  for (Index pair = 0; pair < components.rows(); ++pair) {
    Index component = 0;
    Index candidate = 0;
    likeness.maxCoeff(&component, &candidate);
    partners[component] = candidate;
    likeness.row(component).setConstant(-1);
    likeness.col(candidate).setConstant(-1);
  }
  return partners;
}

MatrixF ResampledComponents::of(ConstMatrixRefF resamples, Index count) const {
  std::vector<numeric::Spectrum> within;
  MatrixF scores(count * resamples.rows(), weights.rows());
  for (const auto& resample : resamples.rowwise()) {
    const VectorF counts = resample;
    auto its_scores = scores.middleRows(count * std::ssize(within), count);
    within.push_back(principal_components(counted_covariance(head, counts), count));
    numeric::multiply(MatrixF(within.back().vectors.cast<float>()), head, its_scores, {.transpose_b = true});
    for (auto score : its_scores.rowwise())
      score = (score.array() - score.dot(counts) / counts.sum()) * counts.transpose().array() /
              (counts.sum() - 1);
  }
  // Each row is now the resample's covariance times one of its components, in the whole sample's basis.
  MatrixF found = numeric::product(numeric::product(scores, weights), basis, {.transpose_b = true});
  for (Index row = 0; row < found.rows(); ++row) {
    const auto variance = static_cast<float>(within[row / count].values[row % count]);
    found.row(row).array() /= (variance - variances.transpose().array()).max(0.1F * variance + 1e-30F);
    found.row(row).head(head.cols()) = within[row / count].vectors.row(row % count).cast<float>();
  }
  return numeric::product(found, basis).rowwise().normalized();
}

}  // namespace semcortex::semantic
