#include "semcortex/inputs/group_mask.hpp"

#include "semcortex/core/error.hpp"
#include "semcortex/inputs/masks.hpp"
#include "semcortex/io/nifti.hpp"

namespace semcortex::inputs {
namespace {

brain::Mask shared_voxels(const GroupMask& group, const io::Path& path) {
  const brain::Mask own = read_mask(path);
  try {
    return brain::intersection(group.mask, own);
  } catch (const InputError&) {
    throw InputError(
        "{} and {} are not in one space\n{}\n{}\n"
        "Normalise the subjects to a common template and grid, or run each subject alone.",
        group.files[0].string(), path.string(), group.mask.grid.describe(), own.grid.describe());
  }
}

}  // namespace

GroupMask read_group_mask(const io::Path& pattern, const Study& study) {
  GroupMask group;
  for (const Subject& subject : study.subjects) {
    const io::Path path = path_for_subject(pattern, subject.name);
    group.mask = group.files.empty() ? read_mask(path) : shared_voxels(group, path);
    if (group.mask.size() == 0)
      throw InputError("{}: shares no voxel with the masks of the subjects before", path.string());
    for (io::Path& file : io::read_nifti_header(path).files) group.files.push_back(std::move(file));
    if (path == pattern) break;
  }
  return group;
}

}  // namespace semcortex::inputs
