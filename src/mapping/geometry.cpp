#include "semcortex/mapping/geometry.hpp"

#include "semcortex/inputs/masks.hpp"
#include "semcortex/io/mapper.hpp"
#include "semcortex/io/surface.hpp"

namespace semcortex::mapping {
namespace {

using Kind = voxelwise::Layout::Kind;

std::vector<Index> vertices_in_volume(const brain::Mesh& mesh, const brain::Mask& mask, const io::Path& file,
                                      job::Job& job) {
  std::vector<Index> voxels = brain::voxels_of_vertices(mesh, mask);
  std::vector<bool> reached(mask.size());
  for (const Index voxel : voxels)
    if (voxel != brain::no_voxel) reached[voxel] = true;
  const Index count = std::ranges::count(reached, true);
  if (count == 0)
    throw InputError(
        "{}: passes through none of the encoding's voxels\nThe surface must be in the space of the images: "
        "{}",
        file.string(), mask.grid.describe());
  if (4 * count < mask.size())
    job.warn(
        fmt::format("The surface passes through only {} of {} voxels. Is it in the space of the images, and "
                    "not inflated or flat?",
                    count, mask.size()));
  return voxels;
}

Geometry surface_geometry(const GeometrySettings& settings, const voxelwise::Layout& layout, job::Job& job) {
  std::vector<brain::Mesh> meshes;
  for (const io::Path& file : settings.surfaces) meshes.push_back(io::read_surface(file));
  const brain::Mesh mesh = brain::joined(meshes);
  return {"surface",
          {layout.voxels(), brain::mesh_edges(mesh), voxels_of_surface(settings, mesh, layout, job)}};
}

}  // namespace

voxelwise::Layout placed_layout(const GeometrySettings& settings, voxelwise::Layout layout) {
  if (!settings.mask) return layout;
  if (settings.mapper) throw InputError("--mask and --mapper both place the voxels; give one");
  const brain::Mask mask = inputs::read_mask(*settings.mask);
  if (mask.size() != layout.voxels())
    throw InputError("{}: has {} voxels, but the encoding has {}", settings.mask->string(), mask.size(),
                     layout.voxels());
  return layout.kind == Kind::matrix ? voxelwise::Layout{Kind::volume, mask} : layout;
}

std::vector<Index> voxels_of_surface(const GeometrySettings& settings, const brain::Mesh& mesh,
                                     const voxelwise::Layout& layout, job::Job& job) {
  std::vector<Index> voxels;
  if (settings.mapper)
    voxels = io::Mapper(*settings.mapper, layout.voxels()).voxels_of_fsaverage();
  else if (layout.kind == Kind::volume)
    voxels = vertices_in_volume(mesh, layout.mask, settings.surfaces[0], job);
  else
    voxels = brain::voxel_numbers(layout.mask);
  if (std::ssize(voxels) != mesh.vertex_count())
    throw InputError(
        "{}: the surfaces have {} vertices, but the {} has {}\nIf the columns of the responses are not "
        "vertices, place them with --mask or --mapper.",
        settings.surfaces[0].string(), mesh.vertex_count(), settings.mapper ? "mapper" : "encoding",
        voxels.size());
  return voxels;
}

void GeometrySettings::define(cli::Options& options) {
  options.analysis("surface", surfaces, "GIFTI or FreeSurfer surfaces, left hemisphere first.");
  options.analysis("mapper", mapper,
                   "A shortclips mappers file: its flat map or, with --surface, its map to fsaverage.");
  options.analysis("mask", mask,
                   "A NIfTI mask whose voxels, first index fastest, are the columns of the responses.");
}

Geometry read_geometry(const GeometrySettings& settings, const Subject& subject, job::Job& job) {
  const voxelwise::Layout layout =
      placed_layout(settings, voxelwise::Layout::stored_in(subject.result().hdf5));
  if (!settings.surfaces.empty()) return surface_geometry(settings, layout, job);
  if (settings.mapper) {
    const io::Mapper::FlatMap map = io::Mapper(*settings.mapper, layout.voxels()).flat_map();
    return {"flat map", {layout.voxels(), brain::lattice_edges(map.pixels), map.voxel_of_pixel}};
  }
  if (layout.kind != Kind::volume)
    throw InputError("{}: does not say which voxels are neighbours\nGive --surface, --mapper or --mask.",
                     subject.folder().string());
  job.warn("There is no surface, so distances are steps on the voxel grid, which can cross a sulcus.");
  return {"voxel grid", {layout.voxels(), brain::lattice_edges(layout.mask), sequence(layout.voxels())}};
}

}  // namespace semcortex::mapping
