#pragma once

#include "semcortex/core/random.hpp"
#include "semcortex/rsa/comparer.hpp"

namespace semcortex::rsa {

/// One draw, with replacement, of the subjects and of the conditions. Using the same draw for every region
/// means that the models are prepared once.
class BootstrapSample {
 public:
  BootstrapSample(Comparison how, Index subjects, std::span<const Vector> models, Random random);

  /// How often each was drawn.
  [[nodiscard]] const std::vector<Index>& subject_copies() const { return subject_copies_; }
  [[nodiscard]] const std::vector<Index>& condition_copies() const { return condition_copies_; }

  /// Each model against the sum of the subjects' RDMs, weighted by `subject_copies`. NaN where the sample
  /// leaves a comparison undefined.
  [[nodiscard]] Vector compare(std::span<const double> weighted_sum) const;

 private:
  [[nodiscard]] Vector prepare(std::span<const double> rdm) const;

  std::vector<Index> subject_copies_;
  std::vector<Index> condition_copies_;
  std::vector<Index> pairs_;  // Those between conditions that were drawn.
  std::optional<Comparer> comparer_;
  std::vector<Vector> models_;
};

/// A percentile interval of 95%, and the two-sided p at which it would just leave out zero.
struct BootstrapSummary {
  double low = not_a_number;
  double high = not_a_number;
  double p = not_a_number;
};

/// Shifts the samples in Fisher's z so that their median is the estimate. A sample repeats some subjects,
/// which makes its mean RDM noisier than the group's, and so its comparisons lower.
Vector centred_samples(const Vector& samples, double estimate);

/// When so many of the samples lie on the less common side of zero.
double bootstrap_p(Index smaller_tail, Index samples);

/// NaN samples are left out.
BootstrapSummary summarise_bootstrap(const Vector& samples);

}  // namespace semcortex::rsa
