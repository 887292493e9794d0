#include "encoding/compression.hpp"

#include <cmath>

#include "encoding/folds.hpp"
#include "encoding/kernels.hpp"
#include "semcortex/encoding/runs.hpp"

namespace semcortex::encoding {
namespace {

/// One row a penalty of magnification / (s + penalty), for s spread from far below the grid to the largest.
Matrix sampled_curves(std::span<const double> penalties, double largest_value) {
  const double smallest = std::min(std::ranges::min(penalties), largest_value) * 1e-3;
  const Row values = Row::LinSpaced(400, std::log(smallest), std::log(largest_value)).exp();
  Matrix curves(penalties.size(), values.size());
  for (Index row = 0; row < curves.rows(); ++row)
    curves.row(row) = magnification(penalties[row], largest_value) / (values + penalties[row]);
  return curves;
}

/// The squared error of a straight line through penalty / (s + penalty), relative to that curve.
double bend(const Vector& values, double penalty) {
  const Vector centred = values.array() - values.mean();
  const Vector curve = penalty / (values.array() + penalty);
  const auto [mean, slope] = line_through(centred, curve);
  return ((mean + slope * centred.array()) / curve.array() - 1).square().sum();
}

}  // namespace

Anchors choose_anchors(std::span<const double> penalties, double largest_value, double tolerance) {
  // Gaussian elimination, pivoting on the largest relative error that is left.
  const Matrix curves = sampled_curves(penalties, largest_value);
  Matrix left = curves;
  Anchors anchors{{}, Matrix::Zero(curves.rows(), curves.rows())};
  Index row = 0;
  Index column = 0;
  while (left.cwiseQuotient(curves).cwiseAbs().maxCoeff(&row, &column) > tolerance) {
    const Vector share = left.col(column) / left(row, column);
    const Eigen::RowVectorXd pivot = left.row(row);
    Eigen::RowVectorXd pivot_mixture = -anchors.mixtures.row(row);
    pivot_mixture[std::ssize(anchors.penalties)] = 1;
    left -= share * pivot;
    anchors.mixtures += share * pivot_mixture;
    anchors.penalties.push_back(penalties[row]);
  }
  anchors.mixtures = anchors.mixtures.leftCols(std::ssize(anchors.penalties)).eval();
  return anchors;
}

std::pair<double, double> line_through(const Vector& centred_values, const Vector& curve) {
  const double mean = curve.mean();
  const double squares = centred_values.squaredNorm();
  return {mean, squares > 0 ? (centred_values.array() * (curve.array() - mean)).sum() / squares : 0.0};
}

std::vector<Block> straight_bands(const Vector& values, std::span<const double> penalties) {
  // An error e in a prediction moves the mean squared error by about 2 |e| / samples, so a longer
  // series can bear more. A penalty's allowance also follows the size of its prediction.
  std::vector<double> allowed;
  for (const double penalty : penalties)
    allowed.push_back(4e-12 * static_cast<double>(std::min<Index>(values.size(), 4000)) *
                      (values.array() / (values.array() + penalty)).square().sum());
  const auto is_straight = [&](Index first, Index count) {
    const Vector band = values.segment(first, count);
    for (std::size_t index = 0; index < penalties.size(); ++index)
      if (bend(band, penalties[index]) > std::max(allowed[index], 1e-24)) return false;
    return true;
  };
  const Index rank = (values.array() > 0).count();
  std::vector<Index> lengths;
  for (Index first = 0; first < values.size(); first += lengths.back()) {
    const Index most = std::min(longest_band, (first < rank ? rank : values.size()) - first);
    Index count = first < rank ? 1 : most;
    while (count < most && is_straight(first, count + 1)) ++count;
    lengths.push_back(count);
  }
  return runs_of_lengths(lengths);
}

}  // namespace semcortex::encoding
