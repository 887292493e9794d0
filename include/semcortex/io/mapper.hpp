#pragma once

#include <map>

#include "semcortex/brain/graph.hpp"
#include "semcortex/io/hdf5.hpp"

namespace semcortex::io {

/// A subject's mappers file in the "shortclips" layout: sparse matrices from voxels to a flat map's pixels
/// and to fsaverage's vertices, and regions. Each pixel or vertex is given to the voxel that weighs most in
/// it.
class Mapper {
 public:
  /// Whatever is read is refused unless it is made for so many voxels.
  Mapper(const Path& path, Index voxels);

  struct FlatMap {
    brain::Mask pixels;  ///< On a grid of height x width x 1.
    std::vector<Index> voxel_of_pixel;
  };
  [[nodiscard]] FlatMap flat_map() const;

  [[nodiscard]] std::vector<Index> voxels_of_fsaverage() const {
    return heaviest_voxels("voxel_to_fsaverage");
  }

  /// The voxels of each roi_mask_NAME, which may cover the voxels or the flat map.
  [[nodiscard]] std::map<std::string, std::vector<Index>> regions() const;

 private:
  [[nodiscard]] std::vector<Index> heaviest_voxels(const std::string& matrix) const;
  [[nodiscard]] std::vector<Index> voxels_under(const std::string& name, const FlatMap& map) const;

  Hdf5File file_;
  Index voxels_;
};

}  // namespace semcortex::io
