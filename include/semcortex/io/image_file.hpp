#pragma once

#include "semcortex/core/image.hpp"
#include "semcortex/io/files.hpp"

namespace semcortex::io {

inline constexpr Index longest_image_side = 30'000;
inline constexpr Index most_image_pixels = 120'000'000;

/// A JPEG or PNG file, told apart by content, as a viewer shows it: turned by its EXIF orientation and with
/// transparent parts on white. Throws InputError if it is damaged, or larger than the limits above.
Image read_image(const Path& path);

}  // namespace semcortex::io
