#include "inputs/region_placer.hpp"

#include <algorithm>

#include "semcortex/inputs/masks.hpp"
#include "semcortex/io/volumes.hpp"

namespace semcortex::inputs {
namespace {

using Offsets = std::vector<Index>;

const brain::Grid& first_grid(const Subject& subject) {
  return subject.grids.at(subject.volumes.front().file);
}

Offsets offsets_of(const io::Path& pattern, const Subject& subject) {
  const io::Path file = path_for_subject(pattern, subject.name);
  const brain::Mask mask = read_mask(file);
  Offsets offsets = in_context(fmt::format("{} and {}", file.string(), subject.volumes.front().file.string()),
                               [&] { return brain::offsets_on(mask, first_grid(subject)); });
  std::ranges::sort(offsets);
  return offsets;
}

Offsets union_of(const std::vector<Offsets>& regions) {
  Offsets all;
  for (const Offsets& region : regions) all.append_range(region);
  std::ranges::sort(all);
  all.erase(std::unique(all.begin(), all.end()), all.end());
  return all;
}

std::vector<Index> places_in(const Offsets& all, const Offsets& region) {
  std::vector<Index> places;
  for (const Index offset : region)
    if (const auto found = std::ranges::lower_bound(all, offset); found != all.end() && *found == offset)
      places.push_back(found - all.begin());
  return places;
}

void add_region(PlacedRegions& regions, const std::string& name, Offsets offsets, bool required) {
  regions.names.push_back(name);
  regions.members.push_back(std::move(offsets));
  regions.required += required ? 1 : 0;
}

std::vector<AtlasRegion> every_label(const Atlas& atlas) {
  std::vector<AtlasRegion> regions;
  for (const std::string& name : atlas.names()) regions.push_back({name, {std::ssize(regions)}});
  return regions;
}

}  // namespace

const PlacedRegions& RegionPlacer::place(const Subject& subject) {
  const brain::Grid& grid = first_grid(subject);
  std::vector<io::Path> images = images_of(subject);
  if (images == last_images_ && grid == last_.all.grid) return last_;
  PlacedRegions regions;
  regions.all = {grid,
                 settings_->within ? offsets_of(*settings_->within, subject) : sequence(grid.voxel_count())};
  for (const auto& mask : settings_->masks)
    add_region(regions, mask.name, offsets_of(mask.value, subject), true);
  if (settings_->atlas) add_atlas_regions(path_for_subject(*settings_->atlas, subject.name), regions);
  if (settings_->masks.empty() && !settings_->atlas) add_region(regions, "all", regions.all.offsets, true);
  if (!settings_->within) regions.all.offsets = union_of(regions.members);
  for (Offsets& region : regions.members) region = places_in(regions.all.offsets, region);
  for (const io::Path& image : images)
    std::ranges::move(io::read_volume_header(image).files, std::back_inserter(regions.files));
  last_images_ = std::move(images);
  return last_ = std::move(regions);
}

std::vector<io::Path> RegionPlacer::images_of(const Subject& subject) const {
  std::vector<io::Path> images;
  for (const auto& mask : settings_->masks) images.push_back(path_for_subject(mask.value, subject.name));
  for (const auto& image : {settings_->atlas, settings_->within})
    if (image) images.push_back(path_for_subject(*image, subject.name));
  return images;
}

void RegionPlacer::add_atlas_regions(const io::Path& image, PlacedRegions& regions) {
  if (!atlas_ || image != atlas_image_) {
    atlas_.emplace(image, *settings_->atlas_labels);
    atlas_image_ = image;
    unions_ = settings_->table ? read_atlas_regions(*settings_->table, *atlas_) : every_label(*atlas_);
  }
  regions.warning = atlas_->warning();
  const std::vector<Index> labels = atlas_->labels_of(regions.all);
  std::vector<Offsets> of_label(atlas_->names().size());
  for (Index voxel = 0; voxel < regions.all.size(); ++voxel)
    if (labels[voxel] >= 0) of_label[labels[voxel]].push_back(regions.all.offsets[voxel]);
  for (const AtlasRegion& region : unions_) {
    std::vector<Offsets> parts;
    for (const Index label : region.labels) parts.push_back(of_label[label]);
    add_region(regions, region.name, union_of(parts), settings_->table.has_value());
  }
}

}  // namespace semcortex::inputs
