#include "semcortex/brain/grid.hpp"

#include <fmt/format.h>

#include <Eigen/LU>

namespace semcortex::brain {

Eigen::Vector3d Grid::millimetres_of(const Ijk& at) const {
  const Eigen::Vector4d index(static_cast<double>(at[0]), static_cast<double>(at[1]),
                              static_cast<double>(at[2]), 1);
  return (affine * index).head<3>();
}

double Grid::voxel_volume_mm3() const { return std::abs(affine.topLeftCorner<3, 3>().determinant()); }

std::string Grid::describe() const {
  const Eigen::Matrix3d axes = affine.topLeftCorner<3, 3>();
  std::string orientation;
  for (Index axis = 0; axis < 3; ++axis) {
    Index nearest = 0;
    axes.col(axis).cwiseAbs().maxCoeff(&nearest);
    orientation += (axes(nearest, axis) > 0 ? "RAS" : "LPI")[nearest];
  }
  return fmt::format(
      "{} x {} x {} voxels of {:.5g} x {:.5g} x {:.5g} mm, {}, first voxel at ({:.6g}, {:.6g}, {:.6g})",
      shape[0], shape[1], shape[2], axes.col(0).norm(), axes.col(1).norm(), axes.col(2).norm(), orientation,
      affine(0, 3), affine(1, 3), affine(2, 3));
}

Eigen::Matrix4d index_transform(const Grid& from, const Grid& to) {
  return to.affine.inverse() * from.affine;
}

}  // namespace semcortex::brain
