#include "io/named_arrays.hpp"

#include <algorithm>

#include "io/arrays.hpp"
#include "io/head.hpp"
#include "semcortex/core/error.hpp"
#include "semcortex/core/text.hpp"
#include "semcortex/io/hdf5.hpp"
#include "semcortex/io/matlab.hpp"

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

std::string only_name(const Path& file, const std::vector<std::string>& names) {
  if (names.size() == 1) return names[0];
  throw InputError("{0}: holds {1} arrays; choose one as {0}:NAME\nit has: {2}", file.string(), names.size(),
                   some_of(names, 12));
}

/// The matrix of a struct is its field RDM, as the RSA toolbox has it, or else its only array of numbers.
MatlabValue matrix_field(const MatlabValue& value, Index element) {
  std::vector<std::string> names = value.fields();
  if (std::ranges::contains(names, "RDM")) return value.field("RDM", element);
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
  if (!read_head(path, 10).starts_with("MATLAB 7.3")) return nullptr;
  Hdf5File file = Hdf5File::open(path);
  const std::vector<std::string> datasets = file.all_datasets();
  if (!std::ranges::contains(datasets, variable)) return nullptr;
  const std::string type = file.text_attribute(variable, "MATLAB_class").value_or("");
  if (type == "cell" || type == "char" || file.number_attribute(variable, "MATLAB_empty")) return nullptr;
  return with_axes_reversed(std::make_unique<Hdf5Array>(std::move(file), variable));
}

}  // namespace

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

}  // namespace semcortex::io
