#pragma once

#include <memory>
#include <string>
#include <vector>

#include "semcortex/core/matrix.hpp"
#include "semcortex/io/array.hpp"
#include "semcortex/io/matrix_source.hpp"

namespace semcortex::io {

/// Labels are empty where the file has none.
struct LabelledMatrix {
  Matrix values;
  std::vector<std::string> row_labels;
  std::vector<std::string> column_labels;
};

enum class MatrixFormat { text, npy, hdf5, matlab };

/// Told by the file's first bytes.
MatrixFormat format_of(const Path& file);

/// A whole matrix from any format; a vector becomes one column. `expected_rows` are the labels that the
/// caller is looking for, which settle whether a first column of numbers holds labels.
LabelledMatrix read_matrix(const MatrixSource& source, std::span<const std::string> expected_rows = {});

/// An array with any number of axes. HDF5, MATLAB 7.3 and .npy stay on the disk until a slab is read.
std::unique_ptr<Array> open_array(const MatrixSource& source);

/// A TSV file that read_matrix reads back. `corner` heads the column of row labels.
void write_matrix(const Path& path, const LabelledMatrix& matrix, const std::string& corner = "label");

}  // namespace semcortex::io
