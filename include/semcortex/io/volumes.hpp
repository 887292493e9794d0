#pragma once

#include "semcortex/io/nifti.hpp"

// NIfTI images and GIFTI values alike. A surface's vertices count as a grid of n x 1 x 1, and its maps as
// volumes.
namespace semcortex::io {

NiftiHeader read_volume_header(const Path& path);

class VolumeReader {
 public:
  explicit VolumeReader(const Path& path);

  [[nodiscard]] const NiftiHeader& header() const { return image_ ? image_->header() : surface_; }

  /// The voxels at `offsets`. Ask for the volumes in ascending order.
  void read(Index volume, std::span<const Index> offsets, std::span<float> out);

  /// Call after the last read: only the end of a gzipped file shows whether it was damaged.
  void verify();

 private:
  std::optional<NiftiReader> image_;
  NiftiHeader surface_;
  MatrixF maps_;
};

struct Volume {
  brain::Grid grid;
  std::vector<float> values;
};

/// Refuses a file of several volumes. `role` is such as "a mask".
Volume read_only_volume(const Path& path, std::string_view role);

}  // namespace semcortex::io
