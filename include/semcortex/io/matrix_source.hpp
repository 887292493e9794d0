#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "semcortex/io/files.hpp"

namespace semcortex::io {

/// Where a matrix is: FILE, FILE:NAME or FILE:NAME[I].
struct MatrixSource {
  Path file;
  std::string name;              ///< an HDF5 dataset or a MATLAB variable; may be left out if there is one
  std::optional<Index> element;  ///< of a struct or cell array, from 0

  /// A relative FILE is taken from `folder`. A colon in the name of an existing file is part of the name.
  static MatrixSource parse(std::string_view text, const Path& folder = {});

  [[nodiscard]] std::string describe() const;
};

}  // namespace semcortex::io
