#pragma once

#include "semcortex/voxelwise/fitting.hpp"

namespace semcortex::voxelwise {

/// The voxels of a result at q < .05 or, without test data, those whose cv_r is well above chance.
Eigen::ArrayX<bool> well_predicted(const io::Hdf5File& file, Index samples);

/// Completes a result whose file holds the outputs of `fit_voxels`: the axes, q, maps, summary and findings.
void publish_fit(job::Result& result, const Experiment& experiment, const FitSettings& settings,
                 const std::vector<double>& grid, const std::optional<VectorF>& nested_r);

}  // namespace semcortex::voxelwise
