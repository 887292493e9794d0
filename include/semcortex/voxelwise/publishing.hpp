#pragma once

#include "semcortex/voxelwise/fitting.hpp"

namespace semcortex::voxelwise {

/// Completes a result whose file holds the outputs of `fit_voxels`: the axes, q, maps, summary and findings.
void publish_fit(job::Result& result, const Experiment& experiment, const FitSettings& settings,
                 const std::optional<VectorF>& nested_r);

}  // namespace semcortex::voxelwise
