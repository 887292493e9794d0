#pragma once

#include "semcortex/io/matrix_file.hpp"

namespace semcortex::io {

/// Finds the title, header and row labels of a table of numbers, if it has them.
LabelledMatrix read_text_matrix(const Path& path, std::span<const std::string> expected_rows);

}  // namespace semcortex::io
