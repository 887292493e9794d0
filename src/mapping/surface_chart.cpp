#include <fnmatch.h>

#include "mapping/chart_sources.hpp"
#include "semcortex/io/mapper.hpp"
#include "semcortex/io/surface.hpp"

namespace semcortex::mapping {
namespace {

using brain::Side;

/// By the conventions of FreeSurfer (lh.white), BIDS (hemi-L), the HCP (S1.L.flat) and nilearn (flat_left).
Side side_in_name(const std::string& name) {
  const std::string padded = "." + lower_case(name) + ".";
  const auto has = [&](const char* word) {
    return fnmatch(fmt::format("*[._-]{}[._-]*", word).c_str(), padded.c_str(), 0) == 0;
  };
  const bool left = has("lh") || has("l") || has("left") || has("cortexleft");
  const bool right = has("rh") || has("r") || has("right") || has("cortexright");
  return left == right ? Side::unknown : left ? Side::left : Side::right;
}

/// The side on which the files of one hemisphere and the responses agree.
Side side_of(const ChartFiles& files, std::size_t at, const std::string& structure) {
  std::vector<std::string> names{structure};
  for (const auto* list : {&files.places.surfaces, &files.displays})
    if (!list->empty()) names.push_back((*list)[at].filename().string());
  std::erase_if(names, [](const std::string& name) { return side_in_name(name) == Side::unknown; });
  for (const std::string& name : names)
    if (side_in_name(name) != side_in_name(names[0]))
      throw InputError(
          "{} and {} are of different hemispheres\nGive the surfaces in the order of the vertices.", names[0],
          name);
  return names.empty() ? Side::unknown : side_in_name(names[0]);
}

/// Where two hemispheres lie apart, their places say more than their names or their order.
void settle_sides(brain::Hemisphere& first, brain::Hemisphere& second) {
  const float apart = first.anatomy.vertex_count() == 0
                          ? 0
                          : second.anatomy.vertices.col(0).mean() - first.anatomy.vertices.col(0).mean();
  const bool swapped =
      std::abs(apart) > 20 ? apart < 0 : first.side == Side::right || second.side == Side::left;
  first.side = swapped ? Side::right : Side::left;
  second.side = swapped ? Side::left : Side::right;
}

brain::Hemisphere read_hemisphere(const ChartFiles& files, std::size_t at, const std::string& structure) {
  brain::Hemisphere hemisphere{.shown = {}, .voxels = {}, .side = side_of(files, at, structure)};
  if (!files.places.surfaces.empty()) hemisphere.anatomy = io::read_surface(files.places.surfaces[at]);
  hemisphere.shown = files.displays.empty()
                         ? hemisphere.anatomy
                         : io::read_surface_or_patch(files.displays[at], hemisphere.anatomy);
  if (hemisphere.shown.triangles.rows() == 0)
    throw InputError("{}: has no triangle to draw",
                     (files.displays.empty() ? files.places.surfaces : files.displays)[at].string());
  return hemisphere;
}

void check_surface_lists(const ChartFiles& files, const voxelwise::Layout& layout) {
  const std::vector<io::Path>& surfaces = files.places.surfaces;
  if (!surfaces.empty() && !files.displays.empty() && surfaces.size() != files.displays.size())
    throw InputError(
        "--surface has {} files, but --display-surface has {}\nGive one of each for a hemisphere.",
        surfaces.size(), files.displays.size());
  if (surfaces.empty() && !files.places.mapper && layout.kind == voxelwise::Layout::Kind::volume)
    throw InputError(
        "{}: does not say which voxel each vertex lies in\nAlso give --surface, in the space of the images.",
        files.displays[0].string());
}

}  // namespace

brain::Chart chart_of_surfaces(const ChartFiles& files, const voxelwise::Layout& layout, job::Job& job) {
  check_surface_lists(files, layout);
  GeometrySettings places = files.places;
  if (places.surfaces.empty()) places.surfaces = files.displays;
  std::vector<brain::Hemisphere> hemispheres;
  std::vector<brain::Mesh> meshes;
  for (std::size_t at = 0; at < places.surfaces.size(); ++at) {
    const brain::Hemisphere& read = hemispheres.emplace_back(read_hemisphere(files, at, layout.structure));
    meshes.push_back(read.anatomy.vertex_count() > 0 ? read.anatomy : read.shown);
  }
  if (hemispheres.size() == 2) settle_sides(hemispheres[0], hemispheres[1]);
  if (places.mapper && hemispheres[0].side == Side::right)
    throw InputError(
        "{}: is a right hemisphere, but a mapper's vertices start with the left one\nGive both, the left "
        "first.",
        places.surfaces[0].string());
  const std::vector<Index> voxels = voxels_of_surface(places, brain::joined(meshes), layout, job);
  auto next = voxels.begin();
  for (brain::Hemisphere& hemisphere : hemispheres) {
    hemisphere.voxels.assign(next, next + hemisphere.shown.vertex_count());
    next += hemisphere.shown.vertex_count();
  }
  brain::Chart chart = brain::chart_of(std::move(hemispheres));
  if (places.mapper)
    for (const auto& [name, own] : io::Mapper(*places.mapper, layout.voxels()).regions())
      chart.add_region(name, own);
  return chart;
}

}  // namespace semcortex::mapping
