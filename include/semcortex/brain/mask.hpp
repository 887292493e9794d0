#pragma once

#include <span>
#include <vector>

#include "semcortex/brain/grid.hpp"

namespace semcortex::brain {

/// Chosen voxels of a grid. A voxel's number is its place in `offsets`, which ascend.
struct Mask {
  Grid grid;
  std::vector<Index> offsets;

  [[nodiscard]] Index size() const { return std::ssize(offsets); }
};

/// The voxels of `volume` that are neither zero nor NaN.
Mask mask_of(const Grid& grid, std::span<const float> volume);

/// Where each voxel of the mask lies in a volume on `grid`, found through the affines. The grid may be
/// flipped, permuted or cropped. Throws InputError, showing both grids, if it is on another lattice or
/// lacks a voxel of the mask.
std::vector<Index> offsets_on(const Mask& mask, const Grid& grid);

/// The voxels in both, on the grid of `first`. Throws InputError if they are on different lattices.
Mask intersection(const Mask& first, const Mask& second);

/// A whole volume holding one value for each voxel of the mask, and NaN elsewhere.
std::vector<float> volume_of(const Mask& mask, std::span<const double> values);

/// Voxels x 3 grid indices.
MatrixOf<std::int32_t> indices_of(const Mask& mask);

}  // namespace semcortex::brain
