#pragma once

#include <array>
#include <string>

#include "semcortex/core/matrix.hpp"

namespace semcortex::brain {

using Ijk = std::array<Index, 3>;

/// A voxel lattice in space. Volumes are stored with i fastest, as in NIfTI.
struct Grid {
  Ijk shape{};
  Eigen::Matrix4d affine = Eigen::Matrix4d::Identity();  ///< (i, j, k, 1) to millimetres, x to the right
  int space_code = 2;  ///< NIfTI's: 1 scanner, 2 aligned, 3 Talairach, 4 MNI

  [[nodiscard]] Index voxel_count() const { return shape[0] * shape[1] * shape[2]; }
  [[nodiscard]] Index offset_of(const Ijk& at) const { return at[0] + shape[0] * (at[1] + shape[1] * at[2]); }
  [[nodiscard]] Ijk ijk_of(Index offset) const {
    return {offset % shape[0], offset / shape[0] % shape[1], offset / (shape[0] * shape[1])};
  }
  [[nodiscard]] bool contains(const Ijk& at) const {
    return at[0] >= 0 && at[1] >= 0 && at[2] >= 0 && at[0] < shape[0] && at[1] < shape[1] && at[2] < shape[2];
  }
  [[nodiscard]] Eigen::Vector3d millimetres_of(const Ijk& at) const;
  [[nodiscard]] double voxel_volume_mm3() const;

  /// Shape, voxel size, orientation and origin, for messages.
  [[nodiscard]] std::string describe() const;

  bool operator==(const Grid& other) const { return shape == other.shape && affine == other.affine; }
};

/// Maps the (i, j, k, 1) of `from` to fractional indices of `to`.
Eigen::Matrix4d index_transform(const Grid& from, const Grid& to);

}  // namespace semcortex::brain
