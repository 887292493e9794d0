#pragma once

#include <deque>

#include "semcortex/encoding/runs.hpp"
#include "semcortex/mapping/space.hpp"
#include "semcortex/mapping/subject.hpp"
#include "semcortex/voxelwise/experiment.hpp"

namespace semcortex::mapping {

struct Member {
  std::string name;
  Subject subject;
  voxelwise::Experiment experiment;
  std::vector<Index> selected;  ///< The voxels that enter the PCA.
  Block pooled;                 ///< Their rows among all subjects'.
  Index design_owner;           ///< The first member with the very same regressors.
};

/// The subjects of a semantic space, checked against each other.
struct Group {
  Group(const SpaceSettings& settings, job::Job& job);

  [[nodiscard]] Index size() const { return std::ssize(members); }
  [[nodiscard]] const std::vector<std::string>& feature_names() const {
    return members[0].subject.features();
  }
  [[nodiscard]] Index features() const { return std::ssize(feature_names()); }
  [[nodiscard]] Index pooled_voxels() const { return members.back().pooled.end(); }
  [[nodiscard]] std::vector<std::string> names() const;

  std::deque<Member> members;
  double penalty = 0;    ///< The median of the selected voxels'.
  bool refits = false;   ///< Whether the weights are fitted again at that penalty, to be on one scale.
  Index components = 0;  ///< Those that are tested.
  Index dimensions = 0;  ///< Those that are mapped and interpreted.
};

}  // namespace semcortex::mapping
