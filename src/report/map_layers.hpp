#pragma once

#include "semcortex/report/brain_view.hpp"

namespace semcortex::report {

/// A map's colours, to be laid over slices or a surface.
struct MapLayer {
  std::string name;
  std::string title;
  drawing::VoxelColours colours;
  drawing::Svg key;
  Index peak = 0;  ///< the voxel to look at first
};

/// Where the map passes its first test, or everywhere if there is no `alpha`.
MapLayer layer_of(const BrainMap& map, std::optional<double> alpha);

/// Which of two or three maps are positive and pass their first test.
MapLayer overlap_layer(std::span<const BrainMap> maps, double alpha);

/// The name and colour of each set of those maps, for a widget.
Json overlap_json(std::span<const BrainMap> maps);

/// None, or the first two or three.
std::span<const BrainMap> overlapping(std::span<const BrainMap> maps, Index wanted);

}  // namespace semcortex::report
