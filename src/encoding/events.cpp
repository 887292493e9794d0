#include "semcortex/encoding/events.hpp"

#include <cmath>
#include <map>
#include <numbers>

#include "encoding/columns.hpp"
#include "semcortex/core/error.hpp"
#include "semcortex/core/text.hpp"
#include "semcortex/numeric/decompositions.hpp"
#include "semcortex/numeric/products.hpp"

namespace semcortex::encoding {
namespace {

/// The gamma distribution of unit scale and whole shape.
double gamma_density(double t, int shape) {
  return std::exp((shape - 1) * std::log(t) - t) / std::tgamma(shape);
}

double gamma_cumulative(double t, int shape) {
  // Less the densities of shapes 1 to `shape`, each of which follows from the one before.
  double above = 0;
  double density = std::exp(-t);
  for (int lower = 1; lower <= shape; ++lower) {
    above += density;
    density *= t / lower;
  }
  return 1 - above;
}

/// A peak of shape 6, less a sixth as much of an undershoot of shape 16.
template <class Gamma>
double canonical(Gamma gamma, double t) {
  return t <= 0 ? 0.0 : (6 * gamma(t, 6) - gamma(t, 16)) / 5;
}

double response_to(const Event& event, double time) {
  const double t = time - event.onset_seconds;
  if (t > event.duration_seconds + 60) return 0;
  if (event.duration_seconds == 0) return canonical(gamma_density, t);
  return canonical(gamma_cumulative, t) - canonical(gamma_cumulative, t - event.duration_seconds);
}

/// Rows x conditions, to whose columns `add` adds each event.
template <class Add>
Matrix by_condition(std::span<const Event> events, std::span<const std::string> conditions, Index rows,
                    Add add) {
  std::map<std::string_view, Index> columns;
  for (const std::string& condition : conditions) columns.emplace(condition, std::ssize(columns));
  Matrix table = Matrix::Zero(rows, std::ssize(conditions));
  for (const Event& event : events) add(event, table.col(columns.at(event.condition)));
  return table;
}

/// Orthonormal rows that span the columns, whatever their units.
Matrix span_of_columns(Matrix columns) {
  for (auto column : columns.colwise()) column.normalize();
  const numeric::Svd svd = numeric::thin_svd(columns.transpose());
  return svd.right.topRows((svd.values.array() > 1e-6).count());
}

void check_estimable(const numeric::Svd& unexplained, std::span<const std::string> conditions) {
  std::vector<std::string> lost;
  for (Index condition = 0; condition < std::ssize(conditions); ++condition) {
    const auto share = unexplained.left.row(condition).transpose().array().square();
    if ((unexplained.values.array() > 1e-3).select(share, 0.0).sum() < 0.999)
      lost.push_back(conditions[condition]);
  }
  if (!lost.empty())
    throw InputError(
        "{} cannot be estimated\n  Their events coincide with other conditions, the confounds or the drift, "
        "or come at the very end of the run.",
        some_of(lost));
}

}  // namespace

std::vector<std::string> conditions_of(std::span<const Event> events) {
  std::vector<std::string> conditions;
  for (const Event& event : events) conditions.push_back(event.condition);
  std::ranges::sort(conditions);
  conditions.erase(std::unique(conditions.begin(), conditions.end()), conditions.end());
  std::ranges::stable_sort(conditions, natural_less);
  return conditions;
}

Matrix event_coverage(std::span<const Event> events, std::span<const std::string> conditions, Index samples,
                      double tr_seconds) {
  // Times are rounded to 1e-4 of a sample, as a header holds the TR only as a float.
  const auto in_samples = [&](double seconds) { return std::round(seconds / tr_seconds * 1e4) / 1e4; };
  return by_condition(events, conditions, samples, [&](const Event& event, auto column) {
    const bool instant = event.duration_seconds == 0;
    const double start =
        instant ? std::floor(in_samples(event.onset_seconds)) : in_samples(event.onset_seconds);
    const double end = instant ? start + 1 : in_samples(event.onset_seconds + event.duration_seconds);
    const auto last = static_cast<double>(samples);
    for (auto row = static_cast<Index>(std::clamp(start, 0.0, last)); row < samples; ++row) {
      const auto from = static_cast<double>(row);
      if (from >= end) break;
      column[row] += event.amplitude * (std::min(end, from + 1) - std::max(start, from));
    }
  });
}

Matrix haemodynamic_regressors(std::span<const Event> events, std::span<const std::string> conditions,
                               const Vector& times_seconds) {
  return by_condition(events, conditions, times_seconds.size(), [&](const Event& event, auto column) {
    for (Index row = 0; row < column.size(); ++row)
      column[row] += event.amplitude * response_to(event, times_seconds[row]);
  });
}

Matrix drift_terms(Index samples, double tr_seconds, double cutoff_seconds) {
  const auto length = static_cast<double>(samples);
  const double cosines =
      cutoff_seconds > 0 ? std::min(2 * length * tr_seconds / cutoff_seconds, length - 1) : 0;
  const Eigen::ArrayXd phase =
      Eigen::ArrayXd::LinSpaced(samples, 0.5, length - 0.5) * std::numbers::pi / length;
  Matrix terms(samples, 1 + static_cast<Index>(cosines));
  for (Index term = 0; term < terms.cols(); ++term)
    terms.col(term) = (phase * static_cast<double>(term)).cos();
  return terms;
}

ConditionEstimator::ConditionEstimator(const Matrix& regressors, std::span<const std::string> conditions,
                                       const Matrix& others) {
  const Matrix known = span_of_columns(others);
  if (known.rows() + regressors.cols() >= regressors.rows())
    throw InputError("{} volumes are too few for {} conditions and {} confound and drift terms",
                     regressors.rows(), regressors.cols(), known.rows());
  const Vector scale = regressors.colwise().norm().cwiseMax(1e-12).cwiseInverse().transpose();
  Matrix own = scale.asDiagonal() * regressors.transpose();
  own -= numeric::product(numeric::product(own, known, {.transpose_b = true}), known);
  const numeric::Svd svd = numeric::thin_svd(own);
  check_estimable(svd, conditions);
  to_estimates_ = (scale.asDiagonal() * svd.left * svd.values.cwiseInverse().asDiagonal()).cast<float>();
  basis_.resize(svd.right.rows() + known.rows(), regressors.rows());
  basis_ << svd.right.cast<float>(), known.cast<float>();
}

MatrixF ConditionEstimator::estimate(MatrixF responses, bool as_t) const {
  centre_columns(responses);
  RowF scale = (column_dots(responses, responses) > 0).select(RowF::Ones(responses.cols()), not_a_number_f);
  const MatrixF projected = numeric::product(basis_, responses);
  MatrixF estimates = numeric::product(to_estimates_, projected.topRows(to_estimates_.rows()));
  if (as_t) {
    numeric::multiply(basis_, projected, responses, {.transpose_a = true, .scale = -1, .keep = 1});
    const auto freedom = static_cast<double>(basis_.cols() - basis_.rows());
    scale *= (freedom / column_dots(responses, responses)).sqrt().cast<float>();
    estimates.array().colwise() /= Eigen::ArrayXf(to_estimates_.rowwise().norm());
  }
  estimates.array().rowwise() *= scale;
  return estimates;
}

}  // namespace semcortex::encoding
