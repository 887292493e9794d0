#include "semcortex/features/indicators.hpp"

#include <cmath>
#include <map>
#include <set>

namespace semcortex::features {
namespace {

/// A time within rounding of a sample's edge is on it: 2.16 s at a TR of 0.72 s leaves no sliver.
double in_samples(double seconds, double tr_seconds) {
  const double exact = seconds / tr_seconds;
  return std::abs(exact - std::round(exact)) < 1e-6 ? std::round(exact) : exact;
}

/// The share of each sample that lies in any of the intervals, which are in samples.
Vector coverage_of(std::vector<std::pair<double, double>> intervals, Index samples) {
  std::ranges::sort(intervals);
  Vector covered = Vector::Zero(samples);
  double reached = 0;
  for (const auto& [onset, end] : intervals) {
    reached = std::max(reached, onset);
    while (reached < std::min(end, static_cast<double>(samples))) {
      const double next = std::min(std::floor(reached) + 1, end);
      covered[static_cast<Index>(reached)] += next - reached;
      reached = next;
    }
  }
  return covered;
}

}  // namespace

std::vector<TimedLabel> with_ancestors(std::span<const TimedLabel> labels, const Hierarchy& hierarchy) {
  std::vector<TimedLabel> all(labels.begin(), labels.end());
  for (const TimedLabel& label : labels)
    for (const Index ancestor : hierarchy.ancestors(label.category))
      all.push_back({label.onset, label.end, ancestor});
  return all;
}

std::vector<Index> categories_used(std::span<const TimedLabel> labels, const Hierarchy& hierarchy) {
  std::set<Index> used;

  for (const TimedLabel& label : labels) used.insert(label.category);
  std::vector<Index> categories(used.begin(), used.end());
  std::ranges::sort(categories, {}, [&](Index category) { return hierarchy.name(category); });
  return categories;
}

Index samples_spanned(double seconds, double tr_seconds) {
  return static_cast<Index>(std::min(std::ceil(in_samples(seconds, tr_seconds)), 1e15));
}

Matrix indicators(std::span<const TimedLabel> labels, std::span<const Index> categories, Index samples,
                  double tr_seconds) {
  std::map<Index, std::vector<std::pair<double, double>>> intervals;
  for (const TimedLabel& label : labels)
    intervals[label.category].emplace_back(in_samples(label.onset, tr_seconds),
                                           in_samples(label.end, tr_seconds));
  Matrix table(samples, std::ssize(categories));
  for (Index column = 0; column < table.cols(); ++column)
    table.col(column) = coverage_of(intervals[categories[column]], samples);
  return table;
}

}  // namespace semcortex::features
