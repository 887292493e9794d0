#pragma once

#include <optional>

#include "semcortex/inputs/image_list.hpp"
#include "semcortex/io/matrix_source.hpp"
#include "semcortex/vision/pooling.hpp"

namespace semcortex::inputs {

/// One vector for each image, made elsewhere. The image files themselves are not needed.
struct ImageVectors {
  ImageList list;
  std::vector<std::string> feature_names;
  vision::VectorSource vector_of;  ///< by place in `list`; refuses values that are not finite
};

/// With `images`, labelled rows are matched to them by name and unlabelled rows follow the table's order.
/// Without, each row's label is its concept. Formats that allow it are read a row at a time.
ImageVectors open_image_vectors(const io::MatrixSource& source, const std::optional<io::Path>& images,
                                const Survey& survey);

}  // namespace semcortex::inputs
