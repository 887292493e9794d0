#include "semcortex/encoding/design.hpp"

#include <cmath>

#include "semcortex/core/error.hpp"

namespace semcortex::encoding {
namespace {

void centre_on_training_rows(Design& design) {
  // Going by way of the first row makes a constant column exactly zero.
  const Eigen::RowVectorXd first = design.train.row(0);
  Eigen::RowVectorXd sum = Eigen::RowVectorXd::Zero(design.columns());
  for (const auto& row : design.train.rowwise()) sum += row - first;
  const Eigen::RowVectorXd mean = first + sum / static_cast<double>(design.train.rows());
  design.train.rowwise() -= mean;
  design.test.rowwise() -= mean;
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

}  // namespace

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
  };
  for (const bool nuisance : {false, true})
    for (const Index delay : delays)
      for (Index space = 0; space < design.space_count; ++space)
        if (spaces[space].nuisance == nuisance) append(space, delay);
  centre_on_training_rows(design);
  return design;
}

Design holding_out(const Design& design, const Block& fold) {
  return {without_rows(design.train, fold), rows_in(design.train, fold), design.space_of_column,
          design.modelled_spaces,           design.space_count,          design.modelled_columns};
}

}  // namespace semcortex::encoding
