#include "semcortex/semantic/identification.hpp"

#include "semantic/early_fit.hpp"
#include "semcortex/numeric/decompositions.hpp"
#include "semcortex/numeric/products.hpp"

namespace semcortex::semantic {
namespace {

/// From the Gram matrix of the samples of standardised residuals.
double ledoit_wolf_shrinkage(const Matrix& gram, Index voxels) {
  const auto samples = static_cast<double>(gram.rows());
  const double size = gram.squaredNorm() / (samples * samples);
  const double error = (gram.diagonal().squaredNorm() / samples - size) / samples;
  const double distance = size - static_cast<double>(voxels);
  return std::clamp(distance > error ? error / distance : 1.0, 0.001, 0.999);
}

std::vector<Index> best_voxels(const EarlyFit& fit, Index all, Index count) {
  std::vector<Index> voxels = sequence(all);
  if (count >= all) return voxels;
  Vector r = fit.reserved_r();
  r = r.array().isNaN().select(-2.0, r);
  std::ranges::stable_sort(voxels, std::greater(), [&](Index voxel) { return r[voxel]; });
  voxels.resize(count);
  return voxels;
}

void append_columns(Matrix& all, const Matrix& more) {
  all.conservativeResize(more.rows(), all.cols() + more.cols());
  all.rightCols(more.cols()) = more;
}

}  // namespace

Windows::Windows(const encoding::Runs& runs, Index length, Index tolerance) : length_(length) {
  std::vector<Index> run_of_window;
  for (const Block& run : runs)
    for (Index start = run.first; start + length <= run.end(); ++start) {
      starts_.push_back(start);
      run_of_window.push_back(run.first);
    }
  right_.resize(std::ssize(starts_), std::ssize(starts_));
  for (Index one = 0; one < right_.rows(); ++one)
    for (Index other = 0; other < right_.cols(); ++other)
      right_(one, other) = run_of_window[one] == run_of_window[other] && std::abs(one - other) <= tolerance;
}

double Windows::chance() const {
  return static_cast<double>(right_.count()) / static_cast<double>(right_.size());
}

Matrix Windows::summed(const Matrix& log_likelihoods) const {
  const Index side = log_likelihoods.rows() - length_ + 1;
  Matrix sums = Matrix::Zero(side, side);
  for (Index step = 0; step < length_; ++step) sums += log_likelihoods.block(step, step, side, side);
  return sums(starts_, starts_);
}

double Windows::accuracy(const Matrix& window_log_likelihoods) const {
  double credit = 0;
  for (Index window = 0; window < right_.rows(); ++window) {
    const auto scores = window_log_likelihoods.row(window).array();
    const auto best = (scores >= scores.maxCoeff() - 1e-6 * (scores.maxCoeff() - scores.minCoeff())).eval();
    credit += static_cast<double>((best && right_.row(window)).count()) / static_cast<double>(best.count());
  }
  return credit / static_cast<double>(right_.rows());
}

Matrix log_likelihoods(Matrix observed, Matrix predicted, Matrix residuals) {
  for (Matrix* series : {&observed, &predicted, &residuals})
    series->rowwise() -= series->colwise().mean().eval();
  const Eigen::ArrayXXd spread = residuals.array().square().colwise().mean().sqrt().max(1e-6);
  for (Matrix* series : {&observed, &predicted, &residuals}) series->array().rowwise() /= spread.row(0);
  Matrix gram = numeric::gram_of_rows(residuals);
  const double shrinkage = ledoit_wolf_shrinkage(gram, residuals.cols());
  // Woodbury's identity gives the predictions times the inverse covariance.
  gram.diagonal().array() += static_cast<double>(gram.rows()) * shrinkage / (1 - shrinkage);
  const Matrix mixtures = numeric::product(numeric::product(predicted, residuals, {.transpose_b = true}),
                                           numeric::inverse_of_positive_definite(std::move(gram)));
  const Matrix whitened = (predicted - numeric::product(mixtures, residuals)) / shrinkage;
  const Eigen::RowVectorXd energy = whitened.cwiseProduct(predicted).rowwise().sum();
  return numeric::product(observed, whitened, {.transpose_b = true}).rowwise() - energy / 2;
}

Block reserved_samples(Index samples) { return {0, samples - samples / 10, samples / 10}; }

Matrix test_log_likelihoods(const encoding::Design& design, encoding::RoundedRowsRef responses,
                            const Vector& penalties, Index count) {
  const EarlyFit fit(design, responses, penalties);
  const std::vector<Index> voxels = best_voxels(fit, responses.rows(), count);
  const Index reserved = reserved_samples(design.train.rows()).count;
  const Index tested = design.test.rows();
  const auto [observed, predicted] = fit.later(voxels);
  return log_likelihoods(observed.rightCols(tested).transpose().cast<double>(),
                         predicted.rightCols(tested).transpose().cast<double>(),
                         (observed - predicted).leftCols(reserved).transpose().cast<double>());
}

encoding::FeatureSpace modelled_features(std::span<const encoding::FeatureSpace> spaces) {
  encoding::FeatureSpace all;
  for (const encoding::FeatureSpace& space : spaces) {
    if (space.nuisance) continue;
    append_columns(all.train, space.train);
    append_columns(all.test, space.test);
  }
  return all;
}

Matrix feature_coordinates(std::span<const encoding::FeatureSpace> spaces, ConstMatrixRefF components) {
  const encoding::FeatureSpace all = modelled_features(spaces);
  const Matrix axes = components.cast<double>();
  Matrix coordinates(all.train.rows() + all.test.rows(), axes.rows());
  numeric::multiply(all.train, axes, coordinates.topRows(all.train.rows()), {.transpose_b = true});
  numeric::multiply(all.test, axes, coordinates.bottomRows(all.test.rows()), {.transpose_b = true});
  return coordinates;
}

std::vector<encoding::FeatureSpace> projected_features(std::span<const encoding::FeatureSpace> spaces,
                                                       ConstMatrixRef coordinates) {
  const Index samples = spaces.front().train.rows();
  std::vector<encoding::FeatureSpace> projected(1);
  projected[0].train = coordinates.topRows(samples);
  projected[0].test = coordinates.bottomRows(coordinates.rows() - samples);
  std::ranges::copy_if(spaces, std::back_inserter(projected), &encoding::FeatureSpace::nuisance);
  return projected;
}

}  // namespace semcortex::semantic
