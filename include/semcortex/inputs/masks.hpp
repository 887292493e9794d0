#pragma once

#include <string>

#include "semcortex/brain/mask.hpp"
#include "semcortex/io/files.hpp"

namespace semcortex::inputs {

/// `pattern` with {subject} replaced.
io::Path path_for_subject(const io::Path& pattern, const std::string& subject);

/// `pattern` with {hemi} replaced, unless `hemisphere` is empty.
io::Path path_for_hemisphere(const io::Path& pattern, const std::string& hemisphere);

/// The voxels that are neither zero nor NaN. Refuses an empty mask, and an image of several volumes.
brain::Mask read_mask(const io::Path& path);

}  // namespace semcortex::inputs
