#pragma once

#include <span>
#include <string>
#include <vector>

#include "semcortex/core/matrix.hpp"

namespace semcortex::encoding {

struct Event {
  std::string condition;
  double onset_seconds = 0;
  double duration_seconds = 0;
  double amplitude = 1;
};

/// The distinct conditions, in natural order.
std::vector<std::string> conditions_of(std::span<const Event> events);

/// Samples x conditions: the share of each sample that the condition's events cover, times their amplitude.
/// An event without duration counts in full in the sample that holds it.
Matrix event_coverage(std::span<const Event> events, std::span<const std::string> conditions, Index samples,
                      double tr_seconds);

/// Times x conditions: the events convolved exactly with SPM's canonical response, scaled so that a long
/// event settles at 1. An event without duration is an impulse with the area of one second.
Matrix haemodynamic_regressors(std::span<const Event> events, std::span<const std::string> conditions,
                               const Vector& times_seconds);

/// Samples x terms: a constant, and the cosines whose period is at least `cutoff_seconds` (none for 0).
Matrix drift_terms(Index samples, double tr_seconds, double cutoff_seconds);

/// Ordinary least squares estimates of the conditions of one run.
class ConditionEstimator {
 public:
  /// `regressors` is samples x conditions and `others` samples x whatever else is fitted.
  /// Throws InputError, naming the conditions, if the design cannot tell them apart.
  ConditionEstimator(const Matrix& regressors, std::span<const std::string> conditions, const Matrix& others);

  /// Conditions x voxels, from samples x voxels: the estimates, or their t values.
  /// A voxel that is constant or not finite gets NaN.
  [[nodiscard]] MatrixF estimate(MatrixF responses, bool as_t) const;

 private:
  MatrixF basis_;  ///< Orthonormal rows that span the whole design.
  MatrixF to_estimates_;
};

}  // namespace semcortex::encoding
