#pragma once

#include "semcortex/brain/spheres.hpp"
#include "semcortex/searchlight/settings.hpp"

namespace semcortex::searchlight {

struct Hemisphere {
  std::string name;       ///< empty if there is one mesh
  std::string structure;  ///< GIFTI's, such as CortexLeft
  Index vertices = 0;
};

/// Where a search runs: voxels of a grid, or vertices of a mesh.
struct Space {
  brain::Mask centres;    ///< on a surface, a grid of vertices x 1 x 1
  brain::Mesh mesh = {};  ///< the hemispheres, joined
  std::vector<Hemisphere> hemispheres = {};

  [[nodiscard]] bool on_surface() const { return !hemispheres.empty(); }
  [[nodiscard]] Index size() const { return centres.size(); }
  [[nodiscard]] Space part(const brain::Members& kept) const;

  /// Gives the centres within a sphere or a geodesic disc of one.
  [[nodiscard]] std::function<brain::Members(Index)> neighbourhoods(double radius_mm) const;

  /// The size of a sphere that the mask does not cut, or of the largest of a few discs.
  [[nodiscard]] Index whole_size(double radius_mm) const;

  [[nodiscard]] brain::Adjacency adjacency(Connectivity connectivity) const;

  /// The cubic or square millimetres that an adjacency's weight stands for.
  [[nodiscard]] double extent_of(double weight) const;
  [[nodiscard]] const char* extent_name() const { return on_surface() ? "area_mm2" : "volume_mm3"; }
  [[nodiscard]] Eigen::Vector3d millimetres_of(Index centre) const;

  /// NAME.nii.gz, or a GIFTI file for each hemisphere.
  void write_map(job::Result& result, const std::string& name, const Vector& values) const;

  void store(io::Hdf5File& file) const;
  static Space stored_in(const io::Hdf5File& file);
};

}  // namespace semcortex::searchlight
