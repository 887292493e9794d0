#pragma once

#include "semcortex/io/matrix_file.hpp"

namespace semcortex::io {

/// Whether this is a MATLAB file of one subject as Mitchell et al. (2008) and Just et al. (2010) give them
/// out.
bool is_cmu_file(const MatrixSource& source);

/// For each epoch (a presentation of every noun), nouns x voxels.
std::vector<LabelledMatrix> read_cmu_epochs(const Path& file);

}  // namespace semcortex::io
