#include "semcortex/io/matrix_file.hpp"

#include "io/arrays.hpp"
#include "io/named_arrays.hpp"
#include "io/text_matrix.hpp"
#include "semcortex/core/error.hpp"
#include "semcortex/core/text.hpp"
#include "semcortex/io/npy.hpp"
#include "semcortex/io/rdm_file.hpp"

namespace semcortex::io {
namespace {

MatrixFormat checked_format(const MatrixSource& source) {
  const MatrixFormat format = format_of(source.file);
  if (source.element && format != MatrixFormat::matlab) {
    throw InputError(
        "{}: [I] picks an element of a MATLAB struct or cell array, and this is not a MATLAB file",
        source.describe());
  }
  if (!source.name.empty() && (format == MatrixFormat::text || format == MatrixFormat::npy)) {
    throw InputError("{}: only HDF5 and MATLAB files hold named arrays; leave out :{}", source.file.string(),
                     source.name);
  }
  return format;
}

}  // namespace

MatrixFormat format_of(const Path& file) {
  std::string start(16, '\0');
  start.resize(ReadOnlyFile(file).read_at(0, std::as_writable_bytes(std::span(start))));
  if (start.starts_with("\x93NUMPY")) return MatrixFormat::npy;
  if (start.starts_with("\x89HDF")) return MatrixFormat::hdf5;
  if (start.starts_with("MATLAB 5.0") || start.starts_with("MATLAB 7.3")) return MatrixFormat::matlab;
  if (start.starts_with("PK\x03\x04")) {
    throw InputError("{}: is a zip archive, such as .npz or .xlsx\nSave the matrix as .npy, CSV or HDF5.",
                     file.string());
  }
  return MatrixFormat::text;
}

std::unique_ptr<Array> open_array(const MatrixSource& source) {
  const MatrixFormat format = checked_format(source);
  if (format == MatrixFormat::npy) return open_npy(source.file);
  if (format == MatrixFormat::hdf5) return open_hdf5_array(source);
  if (format == MatrixFormat::matlab) return open_matlab_array(source);
  const auto values = std::make_shared<Matrix>(read_text_matrix(source.file, {}).values);
  return packed_array({values->rows(), values->cols()}, {element_type_of<double>},
                      [values](Index position, Index, std::vector<std::byte>&) {
                        return std::as_bytes(values_of(*values)).data() + position;
                      });
}

LabelledMatrix read_matrix(const MatrixSource& source, std::span<const std::string> expected_rows) {
  if (is_rdm_file(source.file)) return read_only_rdm(source);
  if (checked_format(source) == MatrixFormat::text) return read_text_matrix(source.file, expected_rows);
  const std::unique_ptr<Array> array = open_array(source);
  const Shape shape = array->shape();
  check_readable_whole(shape, source.describe());
  if (shape.size() > 2 || element_count(shape) == 0)
    throw InputError("{}: is {}, where a matrix is needed", source.describe(), describe_shape(shape));
  LabelledMatrix matrix{Matrix(shape.empty() ? 1 : shape[0], shape.size() < 2 ? 1 : shape[1]), {}, {}};
  array->read(Slab::whole(shape), values_of(matrix.values));
  return matrix;
}

}  // namespace semcortex::io
