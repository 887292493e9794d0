#pragma once

#include <string>

#include "semcortex/rsa/inference.hpp"

// The paper's checks of consistency, which treat a list of group results as if it were data.
namespace semcortex::rsa {

/// The regions that have a counterpart, matched place by place.
struct Hemispheres {
  std::vector<Index> left;
  std::vector<Index> right;
};

/// Counterparts' names differ only in L and R, lh and rh, or left and right, at the start or the end.
Hemispheres pair_hemispheres(const std::vector<std::string>& regions);

/// Two lists of group results side by side. A pair with a NaN is left out.
struct StackedComparison {
  Index count = 0;
  double first_mean = not_a_number;
  double second_mean = not_a_number;
  stats::TestResult correlation;
  stats::TestResult wilcoxon;
};

StackedComparison compare_stacks(const std::vector<double>& first, const std::vector<double>& second);

/// The group's rho for the first `models` models in each of `regions`, at voxel count number `count`.
std::vector<double> stack_results(const std::vector<CellResult>& cells, std::span<const Index> regions,
                                  Index voxel_counts, Index count, Index models);

/// The two-sided p, by sign flips, of the subjects' mean difference in Fisher z between the sides, over the
/// same results. Unlike the tests of the stacks, it does not take regions and models to be independent.
double hemisphere_p(const std::vector<CellResult>& cells, const Hemispheres& sides, Index voxel_counts,
                    Index count, Index models, const SignFlips& flips);

}  // namespace semcortex::rsa
