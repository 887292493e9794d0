#include "searchlight_results.hpp"

#include "semcortex/io/nifti.hpp"

namespace semcortex::searchlight_command {

void write_spheres(job::Result& result, const brain::Mask& centres, std::span<const std::int32_t> sizes) {
  io::Hdf5File& file = result.hdf5();
  file.write("voxels", brain::indices_of(centres));
  file.label_axes("voxels", "sphere, ijk");
  file.write("sphere_size", sizes, {centres.size()});
  file.label_axes("sphere_size", "sphere");
  file.write("grid/shape", std::span<const Index>(centres.grid.shape), {3});
  file.write("grid/affine", Matrix(centres.grid.affine));
  const Vector counts = Eigen::Map<const Eigen::VectorXi>(sizes.data(), centres.size()).cast<double>();
  result.summary()["spheres"] = centres.size();
  result.summary()["sphere_size"] = {
      {"min", std::ranges::min(sizes)}, {"mean", counts.mean()}, {"max", std::ranges::max(sizes)}};
}

void write_model(job::Result& result, const std::string& name, const rsa::SearchlightMaps& maps,
                 const brain::Mask& centres, Levels levels) {
  const std::initializer_list<std::pair<const char*, const Vector*>> named{
      {"rho", &maps.rho}, {"z", &maps.z}, {"p", &maps.p}, {"q", &maps.q}, {"p_fwe", &maps.p_fwe}};
  for (const auto& [map, values] : named) {
    const std::string dataset = fmt::format("models/{}/{}", name, map);
    result.hdf5().write(dataset, *values);
    result.hdf5().label_axes(dataset, "sphere");
    io::write_nifti(result.file(fmt::format("{}_{}.nii.gz", name, map)), centres.grid,
                    brain::volume_of(centres, values_of(*values)));
  }
  const rsa::MapSummary found = rsa::summarise(maps, levels.fdr, levels.fwe);
  const Eigen::Vector3d peak = centres.grid.millimetres_of(centres.grid.ijk_of(centres.offsets[found.peak]));
  result.summary()["models"][name] = {{"mean_rho", found.mean_rho},
                                      {"max_rho", maps.rho[found.peak]},
                                      {"peak_mm", {peak[0], peak[1], peak[2]}},
                                      {"significant_fdr", found.passing_fdr},
                                      {"significant_fwe", found.passing_fwe}};
  result.finding(
      fmt::format("{}: {} of {} spheres pass FWE at {}, and {} FDR at {}; rho peaks at {:.3f}, at ({:.0f}, "
                  "{:.0f}, {:.0f}) mm.",
                  name, found.passing_fwe, found.defined, levels.fwe, found.passing_fdr, levels.fdr,
                  maps.rho[found.peak], peak[0], peak[1], peak[2]));
}

void write_recovery(job::Result& result, const std::string& name, const rsa::Recovery& recovery) {
  result.summary()["models"][name]["expected"] = {{"spheres", recovery.centred_inside},
                                                  {"found", recovery.found_inside},
                                                  {"found_apart", recovery.found_apart}};
  result.finding(fmt::format(
      "{}: the expected region was {}: {} of its {} spheres pass FWE, as do {} that do not touch it.", name,
      recovery.found_inside > 0 ? "found" : "NOT found", recovery.found_inside, recovery.centred_inside,
      recovery.found_apart));
}

}  // namespace semcortex::searchlight_command
