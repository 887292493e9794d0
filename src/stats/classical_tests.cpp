#include "semcortex/stats/classical_tests.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "semcortex/numeric/ranks.hpp"
#include "semcortex/stats/correlation.hpp"
#include "semcortex/stats/distributions.hpp"

namespace semcortex::stats {
namespace {

TestResult student_test(double t, Index degrees_of_freedom, Tail tail) {
  if (degrees_of_freedom < 1) return {};
  const auto freedom = static_cast<double>(degrees_of_freedom);
  return {
      t, tail == Tail::upper ? student_upper_tail(t, freedom) : 2 * student_upper_tail(std::abs(t), freedom)};
}

/// The chance that a random subset of the ranks sums to at most `most`. Doubled mid-ranks are whole numbers.
double rank_sum_lower_tail(const Vector& ranks, double most) {
  if (ranks.size() > 500) return normal_upper_tail((ranks.sum() - 2 * most) / ranks.norm());
  std::vector<double> chances(std::lround(2 * most) + 1);
  chances[0] = 1;
  for (const double rank : ranks) {
    const Index step = std::lround(2 * rank);
    for (Index sum = std::ssize(chances) - 1; sum >= 0; --sum)
      chances[sum] = (chances[sum] + (sum >= step ? chances[sum - step] : 0)) / 2;
  }
  return as_vector(chances).sum();
}

}  // namespace

double fisher_z(double r) { return std::atanh(std::clamp(r, -1 + 1e-7, 1 - 1e-7)); }

TestResult one_sample_t(std::span<const double> values, Tail tail) {
  if (values.size() < 2) return {};
  const auto count = static_cast<double>(values.size());
  const double mean = as_vector(values).mean();
  const double variance = (as_vector(values).array() - mean).square().sum() / (count - 1);
  return student_test(mean / std::sqrt(variance / count), std::ssize(values) - 1, tail);
}

TestResult steiger_t2(double r_a, double r_b, double r_ab, Index count) {
  const auto n = static_cast<double>(count);
  const double determinant = 1 - r_a * r_a - r_b * r_b - r_ab * r_ab + 2 * r_a * r_b * r_ab;
  const double mean = (r_a + r_b) / 2;
  const double spread = 2 * determinant * (n - 1) / (n - 3) + mean * mean * std::pow(1 - r_ab, 3);
  return student_test((r_a - r_b) * std::sqrt((n - 1) * (1 + r_ab) / spread), count - 3, Tail::both);
}

TestResult wilcoxon_signed_rank(std::span<const double> differences) {
  std::vector<double> kept(differences.begin(), differences.end());
  std::erase(kept, 0.0);
  if (kept.empty() || as_vector(kept).hasNaN()) return {};
  const Vector sizes = as_vector(kept).cwiseAbs();
  const Vector ranks = numeric::mid_ranks(values_of(sizes));
  const double positive = (as_vector(kept).array() > 0).select(ranks, 0.0).sum();
  const double smaller = std::min(positive, ranks.sum() - positive);
  return {smaller, std::min(1.0, 2 * rank_sum_lower_tail(ranks, smaller))};
}

TestResult spearman_test(std::span<const double> x, std::span<const double> y) {
  const double rho = spearman(x, y);
  const Index freedom = std::ssize(x) - 2;
  const double t = rho * std::sqrt(static_cast<double>(freedom) / (1 - rho * rho));
  return {rho, student_test(t, freedom, Tail::both).p};
}

}  // namespace semcortex::stats
