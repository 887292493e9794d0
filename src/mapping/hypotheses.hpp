#pragma once

#include "mapping/group.hpp"
#include "semcortex/semantic/categories.hpp"

namespace semcortex::mapping {

/// The features as categories, and the dimensions that are hypothesised over them.
struct Hypotheses {
  semantic::Categories categories;
  std::vector<std::string> names = {};
  Matrix values = {};  ///< Dimensions x features.
};

/// WordNet and the paper's dimensions are used if any feature is named like a synset.
Hypotheses read_hypotheses(const SpaceSettings& settings, const Group& group, job::Job& job);

}  // namespace semcortex::mapping
