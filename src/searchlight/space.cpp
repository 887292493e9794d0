#include "semcortex/searchlight/space.hpp"

#include "semcortex/brain/discs.hpp"
#include "semcortex/io/gifti.hpp"
#include "semcortex/io/nifti.hpp"

namespace semcortex::searchlight {
namespace {

void store_surface(const Space& space, io::Hdf5File& file) {
  file.write("vertices", space.centres.offsets);
  file.label_axes("vertices", "sphere");
  file.write("surface/vertices", space.mesh.vertices);
  file.write("surface/triangles", space.mesh.triangles);
  std::vector<std::string> names;
  std::vector<std::string> structures;
  std::vector<Index> sizes;
  for (const Hemisphere& hemisphere : space.hemispheres) {
    names.push_back(hemisphere.name);
    structures.push_back(hemisphere.structure);
    sizes.push_back(hemisphere.vertices);
  }
  file.write("surface/hemispheres", names);
  file.write("surface/structures", structures);
  file.write("surface/sizes", sizes);
}

Space stored_surface(const io::Hdf5File& file) {
  Space space{
      {}, {file.read_matrix<float>("surface/vertices"), file.read_matrix<std::int32_t>("surface/triangles")}};
  space.centres = {{.shape = {space.mesh.vertex_count(), 1, 1}}, file.read<Index>("vertices")};
  const std::vector<std::string> names = file.read_strings("surface/hemispheres");
  const std::vector<std::string> structures = file.read_strings("surface/structures");
  const std::vector<Index> sizes = file.read<Index>("surface/sizes");
  for (std::size_t i = 0; i < names.size(); ++i)
    space.hemispheres.push_back({names[i], structures.at(i), sizes.at(i)});
  return space;
}

}  // namespace

Space Space::part(const brain::Members& kept) const {
  Space space{{centres.grid, {}}, mesh, hemispheres};
  for (const std::int32_t centre : kept) space.centres.offsets.push_back(centres.offsets[centre]);
  return space;
}

std::function<brain::Members(Index)> Space::neighbourhoods(double radius_mm) const {
  if (on_surface())
    return std::bind_front(&brain::Discs::around,
                           std::make_shared<brain::Discs>(mesh, centres.offsets, radius_mm));
  return std::bind_front(&brain::Spheres::around, std::make_shared<brain::Spheres>(centres, radius_mm));
}

Index Space::whole_size(double radius_mm) const {
  if (!on_surface()) return brain::Spheres(centres, radius_mm).full_size();
  constexpr Index tried = 16;
  const auto around = neighbourhoods(radius_mm);
  Index largest = 0;
  for (Index i = 0; i < tried; ++i)
    largest = std::max(largest, std::ssize(around(size() * (2 * i + 1) / (2 * tried))));
  return largest;
}

brain::Adjacency Space::adjacency(Connectivity connectivity) const {
  if (on_surface()) return {mesh, centres.offsets};
  return {centres, connectivity == Connectivity::face ? 6 : connectivity == Connectivity::edge ? 18 : 26};
}

double Space::extent_of(double weight) const {
  return on_surface() ? weight : weight * centres.grid.voxel_volume_mm3();
}

Eigen::Vector3d Space::millimetres_of(Index centre) const {
  const Index offset = centres.offsets[centre];
  if (on_surface()) return mesh.vertices.row(offset).cast<double>().transpose();
  return centres.grid.millimetres_of(centres.grid.ijk_of(offset));
}

void Space::write_map(job::Result& result, const std::string& name, const Vector& values) const {
  const std::vector<float> whole = brain::volume_of(centres, values_of(values));
  if (!on_surface()) return io::write_nifti(result.file(name + ".nii.gz"), centres.grid, whole);
  const float* next = whole.data();
  for (const Hemisphere& hemisphere : hemispheres) {
    const std::string side = hemisphere.name.empty() ? "" : "." + hemisphere.name;
    io::write_gifti_values(result.file(name + side + ".func.gii"),
                           ConstMapOf<float>(next, 1, hemisphere.vertices), hemisphere.structure);
    next += hemisphere.vertices;
  }
}

void Space::store(io::Hdf5File& file) const {
  if (on_surface()) return store_surface(*this, file);
  file.write("voxels", brain::indices_of(centres));
  file.label_axes("voxels", "sphere, ijk");
  file.write("grid/shape", std::span<const Index>(centres.grid.shape), {3});
  file.write("grid/affine", Matrix(centres.grid.affine));
  file.set_attribute("grid", "space_code", centres.grid.space_code);
}

Space Space::stored_in(const io::Hdf5File& file) {
  if (file.has("surface")) return stored_surface(file);
  brain::Mask mask;
  file.read("grid/shape", io::Slab::whole({3}), std::span<Index>(mask.grid.shape));
  mask.grid.affine = file.read_matrix("grid/affine");
  mask.grid.space_code = static_cast<int>(file.number_attribute("grid", "space_code").value());
  const MatrixOf<Index> voxels = file.read_matrix<Index>("voxels");
  for (const auto& ijk : voxels.rowwise())
    mask.offsets.push_back(mask.grid.offset_of({ijk[0], ijk[1], ijk[2]}));
  return {std::move(mask)};
}

}  // namespace semcortex::searchlight
