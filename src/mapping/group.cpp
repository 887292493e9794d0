#include "mapping/group.hpp"

#include <set>

namespace semcortex::mapping {
namespace {

constexpr Index fewest_selected = 10;

/// The folders' own names, with as many of their parents' in front as it takes to tell them apart.
std::vector<std::string> subject_names(const std::vector<io::Path>& folders) {
  std::vector<io::Path> rest;
  for (const io::Path& folder : folders)
    rest.push_back((std::filesystem::absolute(folder) / "").lexically_normal().parent_path());
  std::vector<std::string> names(folders.size());
  do {
    for (std::size_t at = 0; at < names.size(); ++at) {
      names[at] = rest[at].filename().string() + (names[at].empty() ? "" : "_") + names[at];
      rest[at] = rest[at].parent_path();
    }
  } while (std::set(names.begin(), names.end()).size() < names.size() &&
           std::ranges::any_of(rest, &io::Path::has_filename));
  return names;
}

bool same_regressors(const voxelwise::Experiment& one, const voxelwise::Experiment& other) {
  const auto same = [](const encoding::FeatureSpace& a, const encoding::FeatureSpace& b) {
    return a.nuisance == b.nuisance && a.train.rows() == b.train.rows() &&
           std::ranges::equal(values_of(a.train), values_of(b.train));
  };
  return one.delays == other.delays && one.delays_cross_runs == other.delays_cross_runs &&
         encoding::first_rows_of(one.training.runs) == encoding::first_rows_of(other.training.runs) &&
         std::ranges::equal(one.spaces, other.spaces, same);
}

void check_against(const Subject& subject, const Subject& earlier) {
  subject.require_features(earlier.features(), earlier.folder());
  if (subject.identity() == earlier.identity())
    throw InputError(
        "{} and {} are fits to the same responses\nGive each subject once: a copy would pass for agreement.",
        earlier.folder().string(), subject.folder().string());
}

std::vector<Index> selected_voxels(const Subject& subject, double level) {
  std::vector<Index> selected = subject.predicted_voxels(level);
  if (std::ssize(selected) < fewest_selected)
    throw InputError(
        "{}: too few voxels are predicted: {} of {} at p < {}, where {} are needed\n"
        "Leave this subject out, or raise --voxel-p; 1 takes every voxel.",
        subject.folder().string(), selected.size(), subject.voxels(), level, fewest_selected);
  return selected;
}

void add_member(std::deque<Member>& members, std::string name, Subject subject, double level, job::Job& job) {
  subject.require_weights();
  for (const Member& earlier : members) check_against(subject, earlier.subject);
  std::vector<Index> selected = selected_voxels(subject, level);
  voxelwise::Experiment experiment = voxelwise::reopen_experiment(subject.result(), job);
  const Block pooled{std::ssize(members), members.empty() ? 0 : members.back().pooled.end(),
                     std::ssize(selected)};
  Index owner = 0;
  while (owner < pooled.index && !same_regressors(members[owner].experiment, experiment)) ++owner;
  if (owner < pooled.index) experiment.spaces.clear();  // The owner's copy serves.
  members.push_back(
      {std::move(name), std::move(subject), std::move(experiment), std::move(selected), pooled, owner});
}

}  // namespace

Group::Group(const SpaceSettings& settings, job::Job& job) {
  const std::vector<std::string> given_names = subject_names(settings.encodings);
  for (std::size_t at = 0; at < given_names.size(); ++at)
    add_member(members, given_names[at], Subject(settings.encodings[at], job), settings.voxel_p, job);
  if (features() < 2)
    throw InputError("{}: has one feature, which makes no space", settings.encodings[0].string());
  std::vector<double> penalties;
  components = std::min(std::max(settings.components, settings.dimensions), features());
  for (const Member& member : members) {
    for (const Index voxel : member.selected) penalties.push_back(member.subject.penalties()[voxel]);
    components = std::min(components, member.pooled.count / 2 - 1);
    refits = refits || member.subject.banded();
  }
  std::ranges::sort(penalties);
  penalty = penalties[penalties.size() / 2];
  refits = !settings.keep_penalties && (refits || penalties.front() != penalties.back());
  dimensions = std::min(settings.dimensions, components);
}

std::vector<std::string> Group::names() const {
  std::vector<std::string> all;
  for (const Member& member : members) all.push_back(member.name);
  return all;
}

}  // namespace semcortex::mapping
