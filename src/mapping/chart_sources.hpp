#pragma once

#include "semcortex/mapping/charts.hpp"

namespace semcortex::mapping {

brain::Chart chart_of_surfaces(const ChartFiles& files, const voxelwise::Layout& layout, job::Job& job);

/// The flat map of a shortclips mappers file, with its curvature and regions.
brain::Chart chart_of_mapper(const io::Path& path, Index voxels);

}  // namespace semcortex::mapping
