#include "semcortex/brain/spheres.hpp"

#include <Eigen/LU>
#include <cmath>

namespace semcortex::brain {
namespace {

constexpr std::int32_t not_in_mask = -1;

std::vector<Ijk> steps_within(const Grid& grid, double radius_mm) {
  const double limit_mm = radius_mm * (1 + boundary_tolerance);
  const Eigen::Matrix3d axes = grid.affine.topLeftCorner<3, 3>();
  const Eigen::Vector3d voxels_per_mm = axes.inverse().rowwise().norm();
  Ijk reach{};
  for (Index axis = 0; axis < 3; ++axis) {
    reach[axis] = static_cast<Index>(
        std::min(limit_mm * voxels_per_mm[axis], static_cast<double>(grid.shape[axis] - 1)));
  }
  std::vector<Ijk> steps;
  for (Index k = -reach[2]; k <= reach[2]; ++k) {
    for (Index j = -reach[1]; j <= reach[1]; ++j) {
      for (Index i = -reach[0]; i <= reach[0]; ++i) {
        if ((axes * Eigen::Vector3<Index>(i, j, k).cast<double>()).norm() <= limit_mm)
          steps.push_back({i, j, k});
      }
    }
  }
  return steps;
}

}  // namespace

Spheres::Spheres(Mask mask, double radius_mm)
    : mask_(std::move(mask)),
      number_at_offset_(mask_.grid.voxel_count(), not_in_mask),
      steps_(steps_within(mask_.grid, radius_mm)) {
  for (std::int32_t voxel = 0; voxel < mask_.size(); ++voxel) number_at_offset_[mask_.offsets[voxel]] = voxel;
}

Members Spheres::around(Index centre) const {
  const Grid& grid = mask_.grid;
  const Ijk middle = grid.ijk_of(mask_.offsets[centre]);
  Members members;
  members.reserve(steps_.size());
  for (const Ijk& step : steps_) {
    const Ijk at{middle[0] + step[0], middle[1] + step[1], middle[2] + step[2]};
    if (!grid.contains(at)) continue;
    const std::int32_t voxel = number_at_offset_[grid.offset_of(at)];
    if (voxel != not_in_mask) members.push_back(voxel);
  }
  return members;
}

}  // namespace semcortex::brain
