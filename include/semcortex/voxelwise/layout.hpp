#pragma once

#include <memory>
#include <optional>

#include "semcortex/brain/mask.hpp"
#include "semcortex/io/array.hpp"
#include "semcortex/job/result.hpp"

namespace semcortex::voxelwise {

/// Where the columns of the responses lie in the brain.
struct Layout {
  enum class Kind { matrix, volume, surface };

  Kind kind = Kind::matrix;
  /// A surface's vertices, and a matrix's columns, count as a grid of n x 1 x 1.
  brain::Mask mask;
  std::string structure = {};  ///< Of a surface, such as CortexLeft.

  [[nodiscard]] Index voxels() const { return mask.size(); }

  /// ".nii.gz" or ".func.gii".
  [[nodiscard]] std::string map_extension() const;

  /// Writes maps x voxels, with NaN outside the mask.
  void write_maps(const io::Path& path, ConstMatrixRefF maps) const;

  /// Writes NAME.nii.gz or NAME.func.gii. Does nothing for a matrix, which has no space.
  void write_map(const job::Result& result, const std::string& name, const VectorF& values) const;

  void store(io::Hdf5File& file) const;
  static Layout stored_in(const io::Hdf5File& file);
};

Layout matrix_layout(Index voxels);

/// That of the mask, or without one of every voxel or vertex of `first_run`.
Layout layout_of_runs(const io::Path& first_run, const std::optional<io::Path>& mask);

struct Recording {
  std::unique_ptr<io::Array> series;  ///< Samples x the layout's voxels.
  std::optional<double> tr_seconds = {};
  std::vector<io::Path> files = {};
};

/// A NIfTI, GIFTI or matrix file of one run. Throws InputError if it is not in the layout's space.
Recording open_recording(const io::Path& path, const Layout& layout);

}  // namespace semcortex::voxelwise
