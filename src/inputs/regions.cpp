#include "semcortex/inputs/regions.hpp"

#include <algorithm>
#include <set>

#include "semcortex/core/error.hpp"
#include "semcortex/inputs/masks.hpp"

namespace semcortex::inputs {
namespace {

using Offsets = std::vector<Index>;

/// Places regions subject by subject, reading each file that subjects share once.
class RegionPlacer {
 public:
  RegionPlacer(const RegionSettings& settings, StudyRegions& regions)
      : settings_(&settings), regions_(&regions) {}

  void add(const Subject& subject) {
    const brain::Grid& grid = subject.grids.at(subject.volumes.front().file);
    const std::vector<io::Path> files = files_of(subject.name);
    if (files == last_files_ && grid == regions_->subjects.back().all.grid)
      return regions_->subjects.push_back(regions_->subjects.back());
    last_files_ = files;
    regions_->files.insert(regions_->files.end(), files.begin(), files.end());
    brain::Mask all{grid, settings_->within ? offsets_of(*settings_->within, subject, grid)
                                            : sequence(grid.voxel_count())};
    std::vector<Offsets> members;
    for (const auto& mask : settings_->masks) members.push_back(offsets_of(mask.value, subject, grid));
    if (settings_->atlas) add_atlas_regions(subject, all, members);
    if (members.empty()) members.push_back(all.offsets);
    if (!settings_->within) all.offsets = union_of(members);
    for (Offsets& region : members) region = places_in(all.offsets, region);
    regions_->subjects.push_back({std::move(all), std::move(members)});
  }

 private:
  [[nodiscard]] std::vector<io::Path> files_of(const std::string& subject) const {
    std::vector<io::Path> files;
    for (const auto& mask : settings_->masks) files.push_back(path_for_subject(mask.value, subject));
    for (const auto& file : {settings_->atlas, settings_->within})
      if (file) files.push_back(path_for_subject(*file, subject));
    return files;
  }

  static Offsets offsets_of(const io::Path& pattern, const Subject& subject, const brain::Grid& grid) {
    const io::Path file = path_for_subject(pattern, subject.name);
    const brain::Mask mask = read_mask(file);
    Offsets offsets =
        in_context(fmt::format("{} and {}", file.string(), subject.volumes.front().file.string()),
                   [&] { return brain::offsets_on(mask, grid); });
    std::ranges::sort(offsets);
    return offsets;
  }

  static Offsets union_of(const std::vector<Offsets>& regions) {
    Offsets all;
    for (const Offsets& region : regions) all.insert(all.end(), region.begin(), region.end());
    std::ranges::sort(all);
    all.erase(std::unique(all.begin(), all.end()), all.end());
    return all;
  }

  static std::vector<Index> places_in(const Offsets& all, const Offsets& region) {
    std::vector<Index> places;
    for (const Index offset : region)
      if (const auto found = std::ranges::lower_bound(all, offset); found != all.end() && *found == offset)
        places.push_back(found - all.begin());
    return places;
  }

  void add_atlas_regions(const Subject& subject, const brain::Mask& all, std::vector<Offsets>& members) {
    const io::Path image = path_for_subject(*settings_->atlas, subject.name);
    if (!atlas_ || image != atlas_image_) open_atlas(image);
    const std::vector<Index> labels = atlas_->labels_of(all);
    std::vector<Offsets> of_label(atlas_->names().size());
    for (Index voxel = 0; voxel < all.size(); ++voxel)
      if (labels[voxel] >= 0) of_label[labels[voxel]].push_back(all.offsets[voxel]);
    for (const AtlasRegion& region : unions_) {
      std::vector<Offsets> parts;
      for (const Index label : region.labels) parts.push_back(of_label[label]);
      members.push_back(union_of(parts));
    }
  }

  void open_atlas(const io::Path& image) {
    const Atlas& atlas = atlas_.emplace(image, *settings_->atlas_labels);
    atlas_image_ = image;
    if (!atlas.warning().empty()) regions_->warnings.push_back(atlas.warning());
    if (!unions_.empty()) return;
    if (settings_->table) {
      unions_ = read_atlas_regions(*settings_->table, atlas);
      regions_->required += std::ssize(unions_);
    } else {
      for (const std::string& name : atlas.names()) unions_.push_back({name, {std::ssize(unions_)}});
    }
    for (const AtlasRegion& region : unions_) regions_->names.push_back(region.name);
  }

  const RegionSettings* settings_;
  StudyRegions* regions_;
  std::vector<io::Path> last_files_;
  io::Path atlas_image_;
  std::optional<Atlas> atlas_;
  std::vector<AtlasRegion> unions_;
};

void check_region_options(const RegionSettings& settings) {
  if (!settings.any())
    throw InputError("--study needs regions\nGive --region-mask NAME=FILE, or --atlas with --atlas-labels.");
  if (settings.atlas.has_value() != settings.atlas_labels.has_value())
    throw InputError("--atlas and --atlas-labels are needed together");
  if (settings.table && !settings.atlas)
    throw InputError("--regions names labels of an atlas, so it needs --atlas");
}

void check_regions_filled(const StudyRegions& regions, const RegionSettings& settings,
                          const Subject& subject) {
  for (Index region = 0; region < regions.required; ++region) {
    if (!regions.subjects.back().members[region].empty()) continue;
    const io::Path& source =
        region < std::ssize(settings.masks) ? settings.masks[region].value : settings.atlas.value_or("");
    throw InputError("{}: region {} is empty in subject {}\nNone of its voxels lies within {}.",
                     path_for_subject(source, subject.name).string(), regions.names[region], subject.name,
                     settings.within ? "--mask" : "the subject's images");
  }
}

/// Label tables list far more than any one image holds.
void drop_absent_labels(StudyRegions& regions) {
  for (Index region = std::ssize(regions.names) - 1; region >= regions.required; --region) {
    if (!std::ranges::all_of(regions.subjects,
                             [&](const auto& subject) { return subject.members[region].empty(); }))
      continue;
    regions.names.erase(regions.names.begin() + region);
    for (auto& subject : regions.subjects) subject.members.erase(subject.members.begin() + region);
  }
  if (regions.names.empty()) throw InputError("--atlas: none of its labels lies within the subjects' images");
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

StudyRegions read_regions(const RegionSettings& settings, const Study& study) {
  check_region_options(settings);
  StudyRegions regions;
  for (const auto& mask : settings.masks) regions.names.push_back(mask.name);
  if (settings.masks.empty() && !settings.atlas) regions.names.emplace_back("all");
  regions.required = std::ssize(regions.names);
  RegionPlacer placer(settings, regions);
  for (const Subject& subject : study.subjects) {
    placer.add(subject);
    check_regions_filled(regions, settings, subject);
    check_alignment(subject, regions.subjects.back().all);
  }
  drop_absent_labels(regions);
  std::set<std::string> seen;
  for (const std::string& name : regions.names)
    if (!seen.insert(name).second) throw InputError("two regions are named {}", name);
  return regions;
}

}  // namespace semcortex::inputs
