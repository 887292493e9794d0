#include "semcortex/brain/mask.hpp"

#include <algorithm>
#include <cmath>

#include "semcortex/core/error.hpp"

namespace semcortex::brain {
namespace {

constexpr Index outside_grid = -1;

/// In voxels. It covers affines stored as float32 or as quaternions, and no shift that anyone intends.
constexpr double lattice_tolerance = 0.01;

InputError grids_differ(std::string_view cause, const Grid& mask, const Grid& image) {
  return InputError("{}\nmask:  {}\nimage: {}\nBring the images and the mask into one space, on one grid.",
                    cause, mask.describe(), image.describe());
}

/// A surface's vertices count as a line of voxels, but one mesh is never a cropped copy of another.
bool lists_vertices(const Grid& grid) {
  return grid.voxel_count() == grid.shape[0] && grid.affine.isIdentity();
}

std::vector<Index> offsets_or_outside(const Mask& mask, const Grid& grid) {
  if (mask.grid == grid) return mask.offsets;
  if (lists_vertices(mask.grid) && lists_vertices(grid))
    throw InputError("one has {} vertices and the other {}\nBring the maps and the mask onto one mesh.",
                     mask.grid.shape[0], grid.shape[0]);
  const Eigen::Matrix4d exact = index_transform(mask.grid, grid);
  const Eigen::Matrix4d whole = exact.array().round();
  const auto [nx, ny, nz] = mask.grid.shape;
  const Eigen::Vector4d far_corner = Eigen::Vector4<Index>(nx, ny, nz, 1).cast<double>();
  const double worst_shift = ((exact - whole).cwiseAbs() * far_corner).maxCoeff();
  const Eigen::Matrix3d axes = whole.topLeftCorner<3, 3>();
  if (!(worst_shift < lattice_tolerance) || !(axes.transpose() * axes).isIdentity() ||
      whole.cwiseAbs().maxCoeff() > 1e9) {
    throw grids_differ("its voxels do not line up with the mask's", mask.grid, grid);
  }
  const Eigen::Matrix4<Index> transform = whole.cast<Index>();
  std::vector<Index> offsets;
  offsets.reserve(mask.offsets.size());
  for (const Index offset : mask.offsets) {
    const auto [i, j, k] = mask.grid.ijk_of(offset);
    const Eigen::Vector4<Index> moved = transform * Eigen::Vector4<Index>(i, j, k, 1);
    const Ijk at{moved[0], moved[1], moved[2]};
    offsets.push_back(grid.contains(at) ? grid.offset_of(at) : outside_grid);
  }
  return offsets;
}

}  // namespace

Mask mask_of(const Grid& grid, std::span<const float> volume) {
  Mask mask{grid, {}};
  for (Index offset = 0; offset < std::ssize(volume); ++offset) {
    if (volume[offset] != 0 && !std::isnan(volume[offset])) mask.offsets.push_back(offset);
  }
  return mask;
}

std::vector<Index> offsets_on(const Mask& mask, const Grid& grid) {
  std::vector<Index> offsets = offsets_or_outside(mask, grid);
  if (const auto missing = std::count(offsets.begin(), offsets.end(), outside_grid); missing > 0) {
    throw grids_differ(fmt::format("it does not reach {} voxels of the mask", missing), mask.grid, grid);
  }
  return offsets;
}

Mask intersection(const Mask& first, const Mask& second) {
  const std::vector<Index> on_second = offsets_or_outside(first, second.grid);
  Mask both{first.grid, {}};
  for (Index voxel = 0; voxel < first.size(); ++voxel) {
    if (std::binary_search(second.offsets.begin(), second.offsets.end(), on_second[voxel])) {
      both.offsets.push_back(first.offsets[voxel]);
    }
  }
  return both;
}

std::vector<float> volume_of(const Mask& mask, std::span<const double> values) {
  ensure(std::ssize(values) == mask.size(), "one value for each voxel of the mask");
  std::vector<float> volume(mask.grid.voxel_count(), not_a_number_f);
  for (Index voxel = 0; voxel < mask.size(); ++voxel)
    volume[mask.offsets[voxel]] = static_cast<float>(values[voxel]);
  return volume;
}

MatrixOf<std::int32_t> indices_of(const Mask& mask) {
  MatrixOf<std::int32_t> indices(mask.size(), 3);
  for (Index voxel = 0; voxel < mask.size(); ++voxel) {
    const Ijk at = mask.grid.ijk_of(mask.offsets[voxel]);
    for (Index axis = 0; axis < 3; ++axis) indices(voxel, axis) = static_cast<std::int32_t>(at[axis]);
  }
  return indices;
}

}  // namespace semcortex::brain
