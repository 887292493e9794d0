#include "semcortex/inputs/group_mask.hpp"

#include "inputs/answers.hpp"
#include "semcortex/core/error.hpp"
#include "semcortex/inputs/masks.hpp"
#include "semcortex/io/volumes.hpp"

namespace semcortex::inputs {
namespace {

std::vector<std::string> survey_masks(const std::vector<io::Path>& paths, const Survey& survey) {
  return survey(std::ssize(paths), [&](Index i) {
    std::string answer;
    append_mask(answer, read_mask(paths[i]));
    append_files(answer, io::read_volume_header(paths[i]).files);
    return answer;
  });
}

brain::Mask shared_voxels(const brain::Mask& group, const io::Path& first, const brain::Mask& own,
                          const io::Path& path) {
  try {
    return brain::intersection(group, own);
  } catch (const InputError&) {
    throw InputError(
        "{} and {} are not in one space\n{}\n{}\n"
        "Normalise the subjects to a common template and grid, or run each subject alone.",
        first.string(), path.string(), group.grid.describe(), own.grid.describe());
  }
}

GroupMask intersection_of(const std::vector<io::Path>& paths, const Survey& survey) {
  const std::vector<std::string> answers = survey_masks(paths, survey);
  GroupMask group;
  for (std::size_t i = 0; i < paths.size(); ++i) {
    std::string_view answer = answers[i];
    group.mask =
        i == 0 ? take_mask(answer) : shared_voxels(group.mask, paths[0], take_mask(answer), paths[i]);
    if (group.mask.size() == 0)
      throw InputError("{}: shares no voxel with the masks of the subjects before", paths[i].string());
    take_files(answer, group.files);
  }
  return group;
}

}  // namespace

GroupMask read_shared_mask(const io::Path& path, const Survey& survey) {
  return intersection_of({path}, survey);
}

GroupMask read_group_mask(const io::Path& pattern, const Study& study, const Survey& survey) {
  std::vector<io::Path> paths;
  for (const Subject& subject : study.subjects) {
    paths.push_back(path_for_subject(pattern, subject.name));
    if (paths.back() == pattern) break;
  }
  return intersection_of(paths, survey);
}

}  // namespace semcortex::inputs
