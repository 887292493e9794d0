#include "semcortex/inputs/regions.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "inputs/answers.hpp"
#include "inputs/region_placer.hpp"
#include "semcortex/core/error.hpp"
#include "semcortex/inputs/masks.hpp"

namespace semcortex::inputs {
namespace {

void check_region_options(const RegionSettings& settings) {
  if (!settings.any())
    throw InputError("--study needs regions\nGive --region-mask NAME=FILE, or --atlas with --atlas-labels.");
  if (settings.atlas.has_value() != settings.atlas_labels.has_value())
    throw InputError("--atlas and --atlas-labels are needed together");
  if (settings.table && !settings.atlas)
    throw InputError("--regions names labels of an atlas, so it needs --atlas");
}

void check_regions_filled(const PlacedRegions& regions, const RegionSettings& settings,
                          const Subject& subject) {
  for (Index region = 0; region < regions.required; ++region) {
    if (!regions.members[region].empty()) continue;
    const io::Path& source =
        region < std::ssize(settings.masks) ? settings.masks[region].value : settings.atlas.value_or("");
    throw InputError("{}: region {} is empty in subject {}\nNone of its voxels lies within {}.",
                     path_for_subject(source, subject.name).string(), regions.names[region], subject.name,
                     settings.within ? "--mask" : "the subject's images");
  }
}

void check_names_differ(const std::vector<std::string>& names) {
  std::set<std::string_view> seen;
  for (const std::string& name : names)
    if (!seen.insert(name).second) throw InputError("two regions are named {}", name);
}

/// Label tables list far more than any one image holds, so only the regions with voxels are told.
std::string describe_regions(const PlacedRegions& regions) {
  std::vector<Index> places;
  std::vector<std::string> names;
  for (std::size_t region = 0; region < regions.names.size(); ++region) {
    if (regions.members[region].empty()) continue;
    places.push_back(static_cast<Index>(region));
    names.push_back(regions.names[region]);
  }
  check_names_differ(names);
  std::string answer;
  append_piece(answer, packed(std::vector{regions.required, regions.all.size()}));
  append_piece(answer, packed(places));
  append_texts(answer, names);
  append_files(answer, regions.files);
  return answer + regions.warning;
}

}  // namespace

void RegionSettings::define(cli::Options& options) {
  options.analysis("region-mask", masks,
                   "A region, as a mask. {subject} in the path stands for the subject's name.");
  options.analysis("atlas", atlas,
                   "An image of labels, in the subjects' space at any resolution. May hold {subject}.");
  options.analysis("atlas-labels", atlas_labels, "The table that names the atlas's values.");
  options.analysis("regions", table,
                   "A table (region, labels) of unions of atlas labels. Without it every label is a region.");
  options.analysis("mask", within,
                   "Use only these voxels, such as grey matter. On its own it is the one region.");
}

StudyRegions::StudyRegions(const RegionSettings& settings, const Study& study, const Survey& survey)
    : placer_(std::make_unique<RegionPlacer>(settings)) {
  check_region_options(settings);
  const std::vector<std::string> answers = survey(std::ssize(study.subjects), [&](Index index) {
    const Subject& subject = study.subjects[index];
    const PlacedRegions& regions = placer_->place(subject);
    check_regions_filled(regions, settings, subject);
    check_alignment(subject, regions.all);
    return describe_regions(regions);
  });
  std::map<std::string, Index> place_of_name;
  for (std::string_view answer : answers) {
    const std::vector<Index> counts = unpacked<Index>(take_piece(answer));
    required = counts.at(0);
    voxels.push_back(counts.at(1));
    const std::vector<Index> places = unpacked<Index>(take_piece(answer));
    const std::vector<std::string> filled = take_texts(answer);
    for (std::size_t i = 0; i < places.size(); ++i) place_of_name.emplace(filled[i], places[i]);
    take_files(answer, files);
    if (!answer.empty() && !std::ranges::contains(warnings, answer)) warnings.emplace_back(answer);
  }
  for (const auto& entry : place_of_name) names.push_back(entry.first);
  std::ranges::stable_sort(names, {}, [&](const std::string& name) { return place_of_name.at(name); });
  if (names.empty()) throw InputError("--atlas: none of its labels lies within the subjects' images");
}

StudyRegions::~StudyRegions() = default;

SubjectRegions StudyRegions::of(const Subject& subject) const {
  const PlacedRegions& placed = placer_->place(subject);
  SubjectRegions regions{placed.all, {}};
  for (const std::string& name : names) {
    const std::size_t place = std::ranges::find(placed.names, name) - placed.names.begin();
    regions.members.push_back(place < placed.members.size() ? placed.members[place] : std::vector<Index>());
  }
  return regions;
}

}  // namespace semcortex::inputs
