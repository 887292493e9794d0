#pragma once

#include "semcortex/brain/mask.hpp"
#include "semcortex/drawing/svg.hpp"

namespace semcortex::drawing {

using Millimetres = std::array<double, 3>;

/// Grey levels to draw a map over.
struct Underlay {
  brain::Grid grid;
  std::vector<std::uint8_t> levels;
};

/// Black at zero and white at the brightest values, bar a few. An image of more than 256³ voxels is thinned
/// out.
Underlay underlay_of(const brain::Grid& grid, std::span<const float> volume);

/// Every second voxel along each axis, or every third and so on, so that at most about `most` are left.
Underlay thinned(const Underlay& underlay, Index most);

/// The mask's shape in one grey, where there is no anatomical image.
Underlay silhouette_of(const brain::Mask& mask);

/// The space that slices show, along the axes of the scanner whatever the files' own.
struct Field {
  std::array<Range, 3> extent;  ///< in millimetres
  double step = 1;              ///< the millimetres of a pixel
};

/// Around the mask and whatever is bright in the underlay.
Field field_of(const brain::Mask& mask, const Underlay& underlay);

/// For each voxel of a mask; where there is none, the underlay shows.
using VoxelColours = std::vector<std::optional<Pixel>>;

/// The three planes through `centre`, and below them axial slices across the colours. The subject's left is
/// on the left, and is marked.
Svg slice_figure(const brain::Mask& mask, const VoxelColours& colours, const Underlay& underlay,
                 const Field& field, Millimetres centre);

}  // namespace semcortex::drawing
