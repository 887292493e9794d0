#include "semcortex/rsa/stacked_results.hpp"

#include <array>
#include <cmath>

#include "semcortex/core/text.hpp"

namespace semcortex::rsa {
namespace {

bool are_left_and_right(std::string_view left, std::string_view right) {
  using Marks = std::pair<std::string_view, std::string_view>;
  for (const auto& [l, r] : std::array<Marks, 3>{{{"l", "r"}, {"lh", "rh"}, {"left", "right"}}}) {
    if (left.starts_with(l) && right.starts_with(r) && left.substr(l.size()) == right.substr(r.size()))
      return true;
    if (left.ends_with(l) && right.ends_with(r) &&
        left.substr(0, left.size() - l.size()) == right.substr(0, right.size() - r.size()))
      return true;
  }
  return false;
}

}  // namespace

Hemispheres pair_hemispheres(const std::vector<std::string>& regions) {
  std::vector<std::string> names;
  std::ranges::transform(regions, std::back_inserter(names), lower_case);
  Hemispheres pairs;
  for (Index left = 0; left < std::ssize(names); ++left)
    for (Index right = 0; right < std::ssize(names); ++right)
      if (are_left_and_right(names[left], names[right])) {
        pairs.left.push_back(left);
        pairs.right.push_back(right);
      }
  return pairs;
}

StackedComparison compare_stacks(const std::vector<double>& first, const std::vector<double>& second) {
  std::vector<double> a;
  std::vector<double> b;
  for (std::size_t i = 0; i < first.size(); ++i) {
    if (std::isnan(first[i] + second[i])) continue;
    a.push_back(first[i]);
    b.push_back(second[i]);
  }
  if (a.empty()) return {};
  const Vector differences = as_vector(a) - as_vector(b);
  return {std::ssize(a), as_vector(a).mean(), as_vector(b).mean(), stats::spearman_test(a, b),
          stats::wilcoxon_signed_rank(values_of(differences))};
}

std::vector<double> stack_results(const std::vector<CellResult>& cells, std::span<const Index> regions,
                                  Index voxel_counts, Index count, Index models) {
  std::vector<double> stack;
  for (const Index region : regions)
    for (Index model = 0; model < models; ++model)
      stack.push_back(cells[region * voxel_counts + count].associations[model].group_rho());
  return stack;
}

double hemisphere_p(const std::vector<CellResult>& cells, const Hemispheres& sides, Index voxel_counts,
                    Index count, Index models, const SignFlips& flips) {
  std::vector<Vector> differences;
  for (std::size_t pair = 0; pair < sides.left.size(); ++pair)
    for (Index model = 0; model < models; ++model) {
      const auto z = [&](Index region) {
        return cells[region * voxel_counts + count].associations[model].subjects_z();
      };
      differences.emplace_back(z(sides.left[pair]) - z(sides.right[pair]));
    }
  std::erase_if(differences, [](const Vector& difference) { return difference.hasNaN(); });
  if (differences.empty()) return not_a_number;
  Matrix sum = Matrix::Zero(1, differences.front().size());
  for (const Vector& difference : differences) sum += difference.transpose();
  return sign_flip_p(sum, flips)[0];
}

}  // namespace semcortex::rsa
