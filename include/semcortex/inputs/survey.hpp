#pragma once

#include <functional>
#include <string>
#include <vector>

#include "semcortex/core/index.hpp"

namespace semcortex::inputs {

using Look = std::function<std::string(Index)>;

/// Takes one look at each of so many inputs, on whichever rank, and gives every rank all the answers. A
/// thousand ranks that each opened every file would swamp a shared file system.
using Survey = std::function<std::vector<std::string>(Index, const Look&)>;

/// Every rank must make the same calls to the survey.
template <class Job>
Survey shared_by(Job& job) {
  return [&job](Index items, const Look& look) { return job.survey(items, look); };
}

inline std::vector<std::string> on_this_rank(Index items, const Look& look) {
  std::vector<std::string> answers;
  for (Index item = 0; item < items; ++item) answers.push_back(look(item));
  return answers;
}

}  // namespace semcortex::inputs
