#include "semcortex/rsa/distances.hpp"

#include "rsa/distance_kernel.hpp"
#include "semcortex/core/error.hpp"
#include "semcortex/numeric/decompositions.hpp"
#include "semcortex/numeric/products.hpp"
#include "semcortex/rsa/pairs.hpp"

namespace semcortex::rsa {
namespace {

template <class T>
struct RunSplit {
  MatrixOf<T> means;      ///< voxels x conditions
  MatrixOf<T> residuals;  ///< voxels x (runs x conditions)
};

template <class T>
RunSplit<T> split_runs(const Responses<T>& responses, std::span<const std::int32_t> voxels) {
  const Index conditions = responses.conditions;
  RunSplit<T> split{MatrixOf<T>::Zero(std::ssize(voxels), conditions),
                    MatrixOf<T>(std::ssize(voxels), responses.runs * conditions)};
  for (Index v = 0; v < std::ssize(voxels); ++v) {
    const ConstMapOf<T> runs(responses.values + voxels[v] * responses.voxel_stride, responses.runs,
                             conditions);
    for (Index run = 0; run < responses.runs; ++run) split.means.row(v) += runs.row(run);
    split.means.row(v) /= static_cast<T>(responses.runs);
    MapOf<T>(&split.residuals(v, 0), responses.runs, conditions) = runs.rowwise() - split.means.row(v);
  }
  return split;
}

/// The correlation of standardised residuals, shrunk towards the identity by the intensity of Schaefer and
/// Strimmer (2005), scaled as in rsatoolbox.
Matrix shrunk_correlation(const Matrix& residuals, double freedom) {
  const auto samples = static_cast<double>(residuals.cols());
  const Matrix products = numeric::gram_of_rows(residuals);
  const auto squares = residuals.array().square();
  const double fourth_moments = (squares.colwise().sum().square().sum() - squares.square().sum()) / freedom;
  const double signal = (products.squaredNorm() - products.diagonal().squaredNorm()) / (freedom * freedom);
  constexpr double least_intensity = 1e-6;  // Keeps the matrix invertible with fewer samples than voxels.
  const double intensity =
      signal > 0 ? std::clamp(samples / (freedom * freedom) * (fourth_moments - signal) / signal,
                              least_intensity, 1.0)
                 : 1;
  Matrix correlation = products * ((1 - intensity) / freedom);
  correlation.diagonal().setOnes();
  return correlation;
}

/// A voxel without noise gets no weight, rather than an infinite one.
template <class T>
void whiten(RunSplit<T>& split, Noise noise) {
  if (noise == Noise::none) return;
  const auto freedom = static_cast<T>(split.residuals.cols() - split.means.cols());
  for (Index v = 0; v < split.means.rows(); ++v) {
    const T deviation = std::sqrt(split.residuals.row(v).squaredNorm() / freedom);
    const T rounding = 4 * std::numeric_limits<T>::epsilon() * split.means.row(v).cwiseAbs().maxCoeff();
    const T scale = deviation > rounding ? 1 / deviation : 0;
    split.means.row(v) *= scale;
    split.residuals.row(v) *= scale;
  }
  if (noise == Noise::diagonal) return;
  Matrix precision = numeric::inverse_of_positive_definite(
      shrunk_correlation(split.residuals.template cast<double>(), freedom));
  const MatrixOf<T> factor = numeric::cholesky_factor(std::move(precision)).template cast<T>();
  split.means = numeric::product(factor, split.means, {.transpose_a = true});
  split.residuals = numeric::product(factor, split.residuals, {.transpose_a = true});
}

}  // namespace

template <class T>
void RdmMaker::add(const Responses<T>& responses, std::span<const std::int32_t> voxels, double weight,
                   std::span<double> rdm) {
  const Index conditions = responses.conditions;
  ensure(std::ssize(rdm) == pair_count(conditions) && !voxels.empty(), "voxels, and a place for each pair");
  // 1 - r is half the squared distance between the patterns once they are centred and of unit length.
  const Scaling scaling = distance_ == Distance::correlation ? Scaling::centred_unit_length
                          : distance_ == Distance::cosine    ? Scaling::unit_length
                                                             : Scaling::none;
  weight /= scaling == Scaling::none ? static_cast<double>(voxels.size()) : 2;
  if (responses.runs == 1) {
    ensure(!needs_runs(distance_), "several runs");
    return add_squared_distances({responses.values, responses.voxel_stride, conditions, voxels}, scaling,
                                 weight, rdm, workspace_);
  }
  RunSplit<T> split = split_runs(responses, voxels);
  if (needs_runs(distance_)) whiten(split, noise_);
  const auto rows = sequence<std::int32_t>(std::ssize(voxels) * responses.runs);
  add_squared_distances({split.means.data(), conditions, conditions, std::span(rows).first(voxels.size())},
                        scaling, weight, rdm, workspace_);
  if (distance_ != Distance::crossnobis) return;
  // The mean product of different runs is the square of the mean, less the variance of the mean.
  weight /= static_cast<double>(-responses.runs * (responses.runs - 1));
  add_squared_distances({split.residuals.data(), conditions, conditions, rows}, scaling, weight, rdm,
                        workspace_);
}

template void RdmMaker::add(const Responses<float>&, std::span<const std::int32_t>, double,
                            std::span<double>);
template void RdmMaker::add(const Responses<double>&, std::span<const std::int32_t>, double,
                            std::span<double>);

Vector rdm_of(ConstMatrixRef patterns, Distance distance) {
  const Matrix columns = patterns.transpose();
  Vector rdm = Vector::Zero(pair_count(patterns.rows()));
  RdmMaker(distance).add(Responses<double>{columns.data(), 1, patterns.rows()},
                         sequence<std::int32_t>(columns.rows()), 1.0, values_of(rdm));
  if (rdm.size() == 0 || rdm.hasNaN()) return rdm;
  // Proportional patterns must tie at zero, not be ranked by their rounding.
  const double rounding = 1e-14 * rdm.maxCoeff();
  return (rdm.array() < rounding).select(0.0, rdm);
}

bool varies(std::span<const double> rdm, Distance distance) {
  if (rdm.empty() || !std::isfinite(as_vector(rdm).sum())) return false;
  const double low = as_vector(rdm).minCoeff();
  const double high = as_vector(rdm).maxCoeff();
  const bool scaled = distance == Distance::correlation || distance == Distance::cosine;
  return high - low > (scaled ? 1e-9 : 0) + 2e-6 * std::max(-low, high);
}

}  // namespace semcortex::rsa
