#pragma once

#include <span>
#include <string>

#include "semcortex/core/image.hpp"

namespace semcortex::io {

/// Pixels in the file's own order, and its EXIF block, which starts with `exif_signature`, if it has one.
struct StoredImage {
  Image image;
  std::string exif;
};

inline constexpr std::string_view exif_signature{"Exif\0\0", 6};

/// Call before allocating anything for a size that a header claims.
void check_image_size(ImageSize size);

StoredImage decode_jpeg(std::span<const std::byte> bytes);
StoredImage decode_png(std::span<const std::byte> bytes);

}  // namespace semcortex::io
