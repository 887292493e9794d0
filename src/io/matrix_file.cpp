#include "semcortex/io/matrix_file.hpp"

#include <algorithm>

#include "io/arrays.hpp"
#include "io/text_matrix.hpp"
#include "semcortex/core/error.hpp"
#include "semcortex/core/text.hpp"
#include "semcortex/io/hdf5.hpp"
#include "semcortex/io/matlab.hpp"
#include "semcortex/io/npy.hpp"
#include "semcortex/io/rdm_file.hpp"

namespace semcortex::io {
namespace {

class Hdf5Array : public Array {
 public:
  Hdf5Array(Hdf5File file, std::string name) : file_(std::move(file)), name_(std::move(name)) {}

  [[nodiscard]] Shape shape() const override { return file_.shape(name_); }
  [[nodiscard]] Shape chunk_shape() const override { return file_.chunk_shape(name_); }
  void read(const Slab& slab, std::span<float> out) const override { file_.read(name_, slab, out); }
  void read(const Slab& slab, std::span<double> out) const override { file_.read(name_, slab, out); }
  [[nodiscard]] bool holds_bytes() const override { return file_.holds_bytes(name_); }
  void read_bytes(const Slab& slab, std::span<std::uint8_t> out) const override {
    file_.read(name_, slab, out);
  }

 private:
  Hdf5File file_;
  std::string name_;
};

std::string leading_bytes(const Path& path) {
  std::string start(128, '\0');
  start.resize(ReadOnlyFile(path).read_at(0, std::as_writable_bytes(std::span(start))));
  return start;
}

std::string only_name(const Path& file, const std::vector<std::string>& names) {
  if (names.size() == 1) return names[0];
  throw InputError("{0}: holds {1} arrays; choose one as {0}:NAME\nit has: {2}", file.string(), names.size(),
                   some_of(names, 12));
}

std::unique_ptr<Array> open_hdf5_array(const MatrixSource& source) {
  Hdf5File file = Hdf5File::open(source.file);
  const std::string name = source.name.empty() ? only_name(source.file, file.all_datasets()) : source.name;
  if (!file.has(name)) {
    throw InputError("{}: has no dataset {}\nit has: {}", source.file.string(), name,
                     some_of(file.all_datasets(), 12));
  }
  if (file.holds_text(name)) throw InputError("{}: holds text, where numbers are needed", source.describe());
  return std::make_unique<Hdf5Array>(std::move(file), name);
}

/// The matrix of a struct is its field RDM, as the RSA toolbox has it, or else its only array of numbers.
MatlabValue matrix_field(const MatlabValue& value, Index element) {
  std::vector<std::string> names = value.fields();
  if (std::ranges::find(names, "RDM") != names.end()) return value.field("RDM", element);
  std::erase_if(names, [&](const std::string& name) {
    const MatlabValue field = value.field(name, element);
    return !field.is_numeric() || element_count(field.shape()) <= 1;
  });
  if (names.size() == 1) return value.field(names[0], element);
  throw InputError("{}: is a struct with {} arrays and none named RDM; choose one as NAME.FIELD\nit has: {}",
                   value.place(), names.size(), some_of(value.fields(), 12));
}

/// A plain array of a version 7.3 file is an HDF5 dataset, which need not be read whole.
std::unique_ptr<Array> open_streamed_matlab(const Path& path, const std::string& variable) {
  if (!leading_bytes(path).starts_with("MATLAB 7.3")) return nullptr;
  Hdf5File file = Hdf5File::open(path);
  const std::vector<std::string> datasets = file.all_datasets();
  if (std::ranges::find(datasets, variable) == datasets.end()) return nullptr;
  const std::string type = file.text_attribute(variable, "MATLAB_class").value_or("");
  if (type == "cell" || type == "char" || file.number_attribute(variable, "MATLAB_empty")) return nullptr;
  return with_axes_reversed(std::make_unique<Hdf5Array>(std::move(file), variable));
}

std::unique_ptr<Array> open_matlab_array(const MatrixSource& source) {
  const std::string name =
      source.name.empty() ? only_name(source.file, MatlabValue::variables(source.file)) : source.name;
  if (auto streamed = source.element ? nullptr : open_streamed_matlab(source.file, name)) return streamed;
  const std::vector<std::string_view> steps = split(name, '.');
  MatlabValue value = MatlabValue::read(source.file, std::string(steps[0]));
  const auto check_single = [&] {
    if (element_count(value.shape()) == 1) return;
    throw InputError("{0}: has {1} elements; choose one as {0}[0]", value.place(),
                     element_count(value.shape()));
  };
  for (const std::string_view field : std::span(steps).subspan(1)) {
    check_single();
    value = value.field(std::string(field));
  }
  if (!value.is_struct() && !value.is_cell()) {
    if (source.element) throw InputError("{}: is a plain array, so it takes no [I]", value.place());
    return value.array();
  }
  if (!source.element) check_single();
  const Index element = source.element.value_or(0);
  return (value.is_cell() ? value.cell(element) : matrix_field(value, element)).array();
}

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
  const std::string start = leading_bytes(file);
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
