#include "semcortex/encoding/banded.hpp"

#include <cmath>

namespace semcortex::encoding {
namespace {

constexpr double decades = 2;  ///< How far a mixture's parts lie to either side of even.
constexpr double trace_amount = 1e-5;

/// Point `index` of a sequence that fills the unit cube evenly, however early it is cut off (Roberts' R_d).
Vector evenly_filling(Index index, Index dimensions) {
  double ratio = 2;
  for (int step = 0; step < 40; ++step) ratio = std::pow(1 + ratio, 1 / static_cast<double>(dimensions + 1));
  Vector point(dimensions);
  for (Index axis = 0; axis < dimensions; ++axis)
    point[axis] = std::fmod(0.5 + static_cast<double>(index) / std::pow(ratio, axis + 1), 1.0);
  return point;
}

Vector mixture(Index index, Index spaces) {
  if (index >= 1 && index <= spaces) return Vector::Unit(spaces, index - 1).array() + trace_amount;
  Vector logarithms = Vector::Zero(spaces);
  if (index > 0)
    logarithms.tail(spaces - 1) = (2 * evenly_filling(index - spaces, spaces - 1).array() - 1) * decades;
  return (logarithms * std::log(10.0)).array().exp();
}

}  // namespace

Index default_candidate_count(Index spaces) { return 10 * (spaces - 1); }

Matrix emphasis_candidates(const Design& design, Index count) {
  Eigen::RowVectorXd squares = Eigen::RowVectorXd::Zero(design.columns());
  for (const auto& row : design.train.rowwise()) squares += row.cwiseAbs2();
  Vector variance = Vector::Zero(design.space_count);
  for (Index column = 0; column < design.columns(); ++column)
    variance[design.space_of_column[column]] += squares[column];
  const Vector to_whole = (variance.array() > 0).select(variance.sum() / variance.array(), 1.0);
  Matrix candidates(count, design.space_count);
  for (Index index = 0; index < count; ++index) {
    const Vector parts = mixture(index, design.space_count);
    candidates.row(index) = parts.cwiseProduct(to_whole).transpose() / parts.sum();
  }
  return candidates;
}

void BestChoices::consider(Index candidate, std::span<const double> penalties, ConstMatrixRef scores,
                           ConstMatrixRef r, bool shared) {
  const Eigen::RowVectorXd total = scores.array().isNaN().select(0.0, scores).colwise().sum();
  for (Index voxel = 0; voxel < scores.rows(); ++voxel) {
    if (std::isnan(scores(voxel, 0))) continue;
    Index best = 0;
    const double score = shared ? total.maxCoeff(&best) : scores.row(voxel).maxCoeff(&best);
    if (score > choices_[voxel].score) choices_[voxel] = {candidate, penalties[best], r(voxel, best), score};
  }
}

std::vector<Index> BestChoices::voxels_of(Index candidate) const {
  std::vector<Index> voxels = sequence(std::ssize(choices_));
  std::erase_if(voxels, [&](Index voxel) { return choices_[voxel].candidate != candidate; });
  return voxels;
}

}  // namespace semcortex::encoding
