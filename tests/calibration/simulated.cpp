#include "simulated.hpp"

#include <cmath>

#include "semcortex/numeric/products.hpp"

namespace semcortex::calibration {
namespace {

constexpr Index feature_count = 12;

/// Each value from `step` on takes some of the one that is `step` before it, and keeps its variance.
void carry_over(std::span<double> values, std::size_t step, double share) {
  const double own = std::sqrt(1 - share * share);
  for (std::size_t at = step; at < values.size(); ++at)
    values[at] = own * values[at] + share * values[at - step];
}

}  // namespace

Matrix white_noise(Index rows, Index columns, Random& random) {
  Matrix noise(rows, columns);
  for (double& value : values_of(noise)) value = random.normal();
  return noise;
}

Matrix smooth_noise(Index rows, Patch patch, Random& random) {
  constexpr double between_neighbours = 0.6;
  Matrix noise = white_noise(rows, std::llround(std::pow(patch.side, patch.axes)), random);
  for (Index step = 1; step < noise.cols(); step *= patch.side)
    for (Index first = 0; first < noise.size(); first += step * patch.side)
      carry_over(values_of(noise).subspan(first, step * patch.side), step, between_neighbours);
  return noise;
}

Matrix autocorrelated(Matrix noise, double persistence) {
  carry_over(values_of(noise), noise.cols(), persistence);
  return noise;
}

Matrix geometry(Index items, Random& random, std::span<const Index> class_of) {
  const Matrix prototype = white_noise(1, feature_count, random);
  const Matrix centres = white_noise(std::ssize(class_of), feature_count, random);
  Matrix features = white_noise(items, feature_count, random);
  for (Index item = 0; item < items; ++item) {
    if (!class_of.empty()) features.row(item) = 0.6 * features.row(item) + 0.8 * centres.row(class_of[item]);
    const double typicality = 0.9 * random.uniform();
    features.row(item) = std::sqrt(1 - typicality * typicality) * features.row(item) + typicality * prototype;
    // With rows of one mean and length, the correlations of `beside` are the mean of its parts' and no more.
    features.row(item).array() -= features.row(item).mean();
    features.row(item) *= std::sqrt(feature_count) / features.row(item).norm();
  }
  return features;
}

Matrix beside(const Matrix& left, const Matrix& right) {
  Matrix both(left.rows(), left.cols() + right.cols());
  both.leftCols(left.cols()) = left;
  both.rightCols(right.cols()) = right;
  return both;
}

MatrixF responses_to(const Matrix& features, Index runs, Random& random, Patch patch) {
  Matrix signal = numeric::product(features, smooth_noise(features.cols(), patch, random));
  signal /= std::sqrt(static_cast<double>(features.cols()));
  Matrix responses = smooth_noise(runs * features.rows(), patch, random);
  for (Index run = 0; run < runs; ++run) responses.middleRows(run * signal.rows(), signal.rows()) += signal;
  return responses.transpose().cast<float>();
}

std::vector<Index> classes_of_sizes(const std::vector<Index>& sizes) {
  std::vector<Index> class_of;
  for (Index owner = 0; owner < std::ssize(sizes); ++owner)
    class_of.insert(class_of.end(), sizes[owner], owner);
  return class_of;
}

}  // namespace semcortex::calibration
