#pragma once

#include <string>
#include <vector>

#include "semcortex/core/image.hpp"
#include "semcortex/io/files.hpp"

namespace semcortex::io {

struct NamedBox {
  std::string name;
  Box box;
};

/// The objects of a PASCAL VOC or ImageNet annotation, for a picture of `size`. Boxes drawn on a resized copy
/// are scaled. Throws InputError if they were drawn on a picture of another shape.
std::vector<NamedBox> read_voc_boxes(const Path& path, ImageSize size);

}  // namespace semcortex::io
