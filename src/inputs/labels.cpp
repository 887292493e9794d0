#include "inputs/labels.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "semcortex/core/error.hpp"
#include "semcortex/core/text.hpp"

namespace semcortex::inputs {
namespace {

/// 0, 1, 2, ... is what pandas writes for rows that have no names.
bool only_counts_rows(const std::vector<std::string>& labels, const Conditions& conditions) {
  for (Index row = 0; row < std::ssize(labels); ++row)
    if (labels[row] != std::to_string(row)) return false;
  return lacking_from(conditions.labels, labels).size() == labels.size();
}

std::vector<Index> unlabelled_places(Index count, const Conditions& conditions, const std::string& place) {
  if (!conditions.chosen)
    throw InputError(
        "{}: has no labels\nGive --conditions FILE, with one label a line in the matrix's order.", place);
  if (count != std::ssize(conditions.labels))
    throw InputError(
        "{}: has {} conditions and no labels, but {} lists {}\nA matrix without labels must hold exactly "
        "those.",
        place, count, conditions.origin, conditions.labels.size());
  return sequence(count);
}

void check_same_conditions(const std::vector<std::string>& labels, const Conditions& conditions,
                           const std::string& place) {
  const std::vector<std::string> missing = lacking_from(labels, conditions.labels);
  const std::vector<std::string> extra =
      conditions.chosen ? std::vector<std::string>() : lacking_from(conditions.labels, labels);
  if (missing.empty() && extra.empty()) return;
  std::string details;
  if (!missing.empty()) details += fmt::format("only in {}: {}\n", conditions.origin, some_of(missing));
  if (!extra.empty()) details += fmt::format("only in {}: {}\n", place, some_of(extra));
  throw InputError(
      "{} ({} conditions) and {} ({}) do not hold the same conditions\n{}{}", conditions.origin,
      conditions.labels.size(), place, labels.size(), details,
      conditions.chosen ? "Labels must match exactly." : "Use --conditions to choose the ones to analyse.");
}

}  // namespace

std::vector<std::string> in_natural_order(std::vector<std::string> labels) {
  std::ranges::sort(labels);
  labels.erase(std::unique(labels.begin(), labels.end()), labels.end());
  std::ranges::stable_sort(labels, natural_less);
  return labels;
}

std::vector<std::string> lacking_from(const std::vector<std::string>& others,
                                      std::vector<std::string> labels) {
  const std::set<std::string_view> known(others.begin(), others.end());
  std::erase_if(labels, [&](const std::string& label) { return known.contains(label); });
  return labels;
}

void check_distinct(const std::vector<std::string>& labels, const std::string& place) {
  std::set<std::string_view> seen;
  for (const std::string& label : labels)
    if (!seen.insert(label).second)
      throw InputError("{}: {} is repeated", place, label.empty() ? "an empty label" : label);
}

std::vector<Index> match_labels(const std::vector<std::string>& labels, Index count,
                                const Conditions& conditions, const std::string& place) {
  if (only_counts_rows(labels, conditions)) return unlabelled_places(count, conditions, place);
  check_distinct(labels, place);
  check_same_conditions(labels, conditions, place);
  std::map<std::string_view, Index> row_of_label;
  for (const std::string& label : labels) row_of_label.emplace(label, std::ssize(row_of_label));
  std::vector<Index> places;
  places.reserve(conditions.labels.size());
  for (const std::string& label : conditions.labels) places.push_back(row_of_label.at(label));
  return places;
}

}  // namespace semcortex::inputs
