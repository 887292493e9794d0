#include "semcortex/rsa/bootstrap.hpp"

#include <algorithm>
#include <cmath>

#include "semcortex/rsa/pairs.hpp"
#include "semcortex/stats/classical_tests.hpp"
#include "semcortex/stats/multiple_tests.hpp"

namespace semcortex::rsa {
namespace {

std::vector<Index> draw_copies(Index count, Random& random) {
  std::vector<Index> copies(count);
  for (Index draw = 0; draw < count; ++draw) ++copies[random.below(count)];
  return copies;
}

}  // namespace

BootstrapSample::BootstrapSample(Comparison how, Index subjects, std::span<const Vector> models,
                                 Random random)
    : subject_copies_(draw_copies(subjects, random)),
      condition_copies_(draw_copies(condition_count(models.front().size()), random)),
      models_(models.size()) {
  const Index conditions = std::ssize(condition_copies_);
  for (Index i = 0, pair = 0; i < conditions; ++i)
    for (Index j = i + 1; j < conditions; ++j, ++pair)
      if (condition_copies_[i] * condition_copies_[j] > 0) pairs_.push_back(pair);
  std::vector<Index> copies = condition_copies_;
  std::erase(copies, 0);
  if (copies.size() < 3) return;
  comparer_ = Comparer(how, std::ssize(copies), {}, copies);
  for (std::size_t model = 0; model < models.size(); ++model)
    models_[model] = prepare(values_of(models[model]));
}

Vector BootstrapSample::prepare(std::span<const double> rdm) const {
  const Vector drawn = as_vector(rdm)(std::span(pairs_));
  return comparer_->prepare(values_of(drawn));
}

Vector BootstrapSample::compare(std::span<const double> weighted_sum) const {
  Vector values = Vector::Constant(std::ssize(models_), not_a_number);
  if (!comparer_) return values;
  const Vector brain = prepare(weighted_sum);
  for (Index model = 0; model < values.size(); ++model)
    values[model] = comparer_->compare(brain, models_[model]);
  return values;
}

Vector centred_samples(const Vector& samples, double estimate) {
  std::vector<double> known(samples.begin(), samples.end());
  std::erase_if(known, [](double value) { return std::isnan(value); });
  if (known.empty()) return samples;
  const auto middle = known.begin() + std::ssize(known) / 2;
  std::ranges::nth_element(known, middle);
  const double shift = std::tanh(stats::fisher_z(estimate) - stats::fisher_z(*middle));
  return (samples.array() + shift) / (1 + samples.array() * shift);  // The tanh of a sum.
}

double bootstrap_p(Index smaller_tail, Index samples) {
  return std::min(1.0, 2 * stats::permutation_p(static_cast<double>(smaller_tail), samples, false));
}

BootstrapSummary summarise_bootstrap(const Vector& samples) {
  std::vector<double> sorted(samples.begin(), samples.end());
  std::erase_if(sorted, [](double value) { return std::isnan(value); });
  if (sorted.empty()) return {};
  std::sort(sorted.begin(), sorted.end());
  const Index count = std::ssize(sorted);
  const Index beyond = std::max<Index>(0, (count + 1) / 40 - 1);
  constexpr double rounding = 1e-12;
  const Index smaller_tail = std::min((as_vector(sorted).array() <= rounding).count(),
                                      (as_vector(sorted).array() >= -rounding).count());
  return {sorted[beyond], sorted[count - 1 - beyond], bootstrap_p(smaller_tail, count)};
}

}  // namespace semcortex::rsa
