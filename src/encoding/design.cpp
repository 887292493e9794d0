#include "semcortex/encoding/design.hpp"

#include <cmath>

#include "semcortex/core/error.hpp"

namespace semcortex::encoding {
namespace {

/// Going by way of the first row makes a constant column's mean exact.
Eigen::RowVectorXd means_of(const Matrix& features) {
  const Eigen::RowVectorXd first = features.row(0);
  Eigen::RowVectorXd sum = Eigen::RowVectorXd::Zero(features.cols());
  for (const auto& row : features.rowwise()) sum += row - first;
  return first + sum / static_cast<double>(features.rows());
}

template <class TrainAndTest>
void subtract_from_rows(TrainAndTest& both, const Eigen::RowVectorXd& offsets) {
  both.train.rowwise() -= offsets;
  if (both.test.rows() > 0) both.test.rowwise() -= offsets;
}

Design empty_design(std::span<const FeatureSpace> spaces, Index delays, Index samples, Index test_samples) {
  Design design;
  design.space_count = std::ssize(spaces);
  Index columns = 0;
  for (Index space = 0; space < design.space_count; ++space) {
    columns += delays * spaces[space].train.cols();
    if (spaces[space].nuisance) continue;
    design.modelled_columns += delays * spaces[space].train.cols();
    design.modelled_spaces.push_back(space);
  }
  design.train.resize(samples, columns);
  design.test.resize(test_samples, columns);
  return design;
}

Vector variances_of(const Matrix& features) {
  const Eigen::RowVectorXd means = means_of(features);
  Eigen::RowVectorXd squares = Eigen::RowVectorXd::Zero(features.cols());
  for (const auto& row : features.rowwise()) squares += (row - means).cwiseAbs2();
  return squares.transpose() / static_cast<double>(features.rows());
}

}  // namespace

void scale_nuisance(std::span<FeatureSpace> spaces) {
  constexpr double few = 25;
  double modelled_variance = 0;
  double count = 0;
  for (const FeatureSpace& space : spaces)
    count += space.nuisance ? static_cast<double>(space.train.cols()) : 0;
  if (count == 0) return;
  for (const FeatureSpace& space : spaces)
    modelled_variance += space.nuisance ? 0 : variances_of(space.train).sum();
  const double wanted = modelled_variance * std::max(few / count, 1.0) / count;
  for (FeatureSpace& space : spaces) {
    if (!space.nuisance || wanted == 0) continue;
    space.scale = variances_of(space.train).unaryExpr([&](double own) {
      return own > 0 ? std::sqrt(wanted / own) : 1;
    });
    subtract_from_rows(space, means_of(space.train));
    for (Matrix* features : {&space.train, &space.test})
      if (features->rows() > 0) *features *= space.scale.asDiagonal();
  }
}

void centre_features_far_from_zero(std::span<FeatureSpace> spaces) {
  for (FeatureSpace& space : spaces) {
    if (space.nuisance) continue;
    Eigen::RowVectorXd least = space.train.row(0).cwiseAbs();
    for (const auto& row : space.train.rowwise()) least = least.cwiseMin(row.cwiseAbs());
    if (least.isZero(0)) continue;
    const Eigen::RowVectorXd means = means_of(space.train);
    const Eigen::RowVectorXd variances = variances_of(space.train).transpose();
    subtract_from_rows(
        space, (least.array() > 0 && variances.array() > 0 && means.array().square() > 4 * variances.array())
                   .select(means, 0.0));
  }
}

std::vector<Index> Design::columns_of(Index space) const {
  std::vector<Index> found;
  for (Index column = 0; column < std::ssize(space_of_column); ++column)
    if (space_of_column[column] == space) found.push_back(column);
  return found;
}

Matrix delayed(ConstMatrixRef features, const Runs& runs, Index delay) {
  ensure(features.rows() == sample_count(runs), "runs that cover the features");
  Matrix shifted = Matrix::Zero(features.rows(), features.cols());
  for (const Block& run : runs) {
    const Index kept = run.count - std::abs(delay);
    if (kept <= 0) continue;
    shifted.middleRows(run.first + std::max<Index>(delay, 0), kept) =
        features.middleRows(run.first + std::max<Index>(-delay, 0), kept);
  }
  return shifted;
}

std::vector<Index> haemodynamic_delays(double tr_seconds) {
  const Index first = std::llround(4.0 / tr_seconds);
  std::vector<Index> delays = sequence(std::llround(8.0 / tr_seconds) - first + 1);
  for (Index& delay : delays) delay += first;
  return delays;
}

Design make_design(std::span<const FeatureSpace> spaces, std::span<const Index> delays, const Runs& runs,
                   const Runs& test_runs) {
  Design design = empty_design(spaces, std::ssize(delays), sample_count(runs), sample_count(test_runs));
  const auto append = [&](Index space, Index delay) {
    const Index first = std::ssize(design.space_of_column);
    const Index count = spaces[space].train.cols();
    design.train.middleCols(first, count) = delayed(spaces[space].train, runs, delay);
    if (!test_runs.empty())
      design.test.middleCols(first, count) = delayed(spaces[space].test, test_runs, delay);
    design.space_of_column.resize(first + count, space);
    for (Index feature = 0; spaces[space].nuisance && feature < count; ++feature)
      design.nuisance_scales.push_back(
          spaces[space].scale.size() > 0 ? static_cast<float>(spaces[space].scale[feature]) : 1);
  };
  for (const bool nuisance : {false, true})
    for (const Index delay : delays)
      for (Index space = 0; space < design.space_count; ++space)
        if (spaces[space].nuisance == nuisance) append(space, delay);
  subtract_from_rows(design, means_of(design.train));
  return design;
}

Design holding_out(const Design& design, const Block& fold) {
  return {without_rows(design.train, fold),
          rows_in(design.train, fold),
          design.space_of_column,
          design.modelled_spaces,
          design.space_count,
          design.modelled_columns,
          design.nuisance_scales};
}

}  // namespace semcortex::encoding
