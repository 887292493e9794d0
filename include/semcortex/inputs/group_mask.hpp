#pragma once

#include "semcortex/inputs/study.hpp"

namespace semcortex::inputs {

struct GroupMask {
  brain::Mask mask;
  std::vector<io::Path> files;
};

/// A mask that one rank reads for all.
GroupMask read_shared_mask(const io::Path& path, const Survey& survey);

/// The voxels in every subject's mask, on the first one's grid. Refuses subjects who are not in one space.
GroupMask read_group_mask(const io::Path& pattern, const Study& study, const Survey& survey = on_this_rank);

}  // namespace semcortex::inputs
