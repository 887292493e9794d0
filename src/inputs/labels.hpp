#pragma once

#include <string>
#include <vector>

#include "semcortex/inputs/models.hpp"

namespace semcortex::inputs {

/// Each label once.
std::vector<std::string> in_natural_order(std::vector<std::string> labels);

/// Those of `labels` that are not among `others`.
std::vector<std::string> lacking_from(const std::vector<std::string>& others,
                                      std::vector<std::string> labels);

void check_distinct(const std::vector<std::string>& labels, const std::string& place);

/// For each condition, its place among the `count` rows of an input whose `labels` may be empty.
std::vector<Index> match_labels(const std::vector<std::string>& labels, Index count,
                                const Conditions& conditions, const std::string& place);

}  // namespace semcortex::inputs
