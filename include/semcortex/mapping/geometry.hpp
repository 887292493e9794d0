#pragma once

#include "semcortex/brain/graph.hpp"
#include "semcortex/mapping/subject.hpp"
#include "semcortex/voxelwise/layout.hpp"

namespace semcortex::mapping {

struct GeometrySettings {
  std::vector<io::Path> surfaces;
  std::optional<io::Path> mapper;
  std::optional<io::Path> mask;

  void define(cli::Options& options);
};

struct Geometry {
  std::string kind;  ///< "surface", "flat map" or "voxel grid"
  brain::VoxelGraph graph;
};

/// `layout`, but a matrix's columns become the voxels of --mask if that is given.
voxelwise::Layout placed_layout(const GeometrySettings& settings, voxelwise::Layout layout);

/// The voxel of each vertex of `mesh`, which is the settings' surfaces joined.
std::vector<Index> voxels_of_surface(const GeometrySettings& settings, const brain::Mesh& mesh,
                                     const voxelwise::Layout& layout, job::Job& job);

/// Which of the subject's voxels are adjacent. Throws InputError if the files do not fit the encoding.
Geometry read_geometry(const GeometrySettings& settings, const Subject& subject, job::Job& job);

}  // namespace semcortex::mapping
