#pragma once

#include <span>

#include "semcortex/core/matrix.hpp"

namespace semcortex::stats {

/// Both are NaN where the data allow no test.
struct TestResult {
  double statistic = not_a_number;
  double p = not_a_number;
};

enum class Tail { upper, both };

/// atanh(r), kept finite at r = 1 and -1.
double fisher_z(double r);

/// Student's t for a mean of zero.
TestResult one_sample_t(std::span<const double> values, Tail tail);

/// Steiger's (1980) T2 for r_a = r_b, where both correlate a third variable with a and b over `count` cases
/// and r_ab correlates a with b. Two-sided.
TestResult steiger_t2(double r_a, double r_b, double r_ab, Index count);

/// Wilcoxon's signed-rank test. Zeros are dropped, the statistic is the smaller rank sum, and the two-sided
/// p is exact, given the ties, up to 500 differences.
TestResult wilcoxon_signed_rank(std::span<const double> differences);

/// Spearman's rho, with the two-sided p of its t approximation.
TestResult spearman_test(std::span<const double> x, std::span<const double> y);

}  // namespace semcortex::stats
