#pragma once

#include "semcortex/brain/graph.hpp"
#include "semcortex/mapping/subject.hpp"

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

/// Which of the subject's voxels are adjacent. Throws InputError if the files do not fit the encoding.
Geometry read_geometry(const GeometrySettings& settings, const Subject& subject, job::Job& job);

}  // namespace semcortex::mapping
