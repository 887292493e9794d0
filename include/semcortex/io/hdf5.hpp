#pragma once

#include <optional>
#include <ranges>
#include <string>
#include <utility>
#include <vector>

#include "semcortex/core/element_type.hpp"
#include "semcortex/core/matrix.hpp"
#include "semcortex/io/array.hpp"
#include "semcortex/io/files.hpp"

namespace semcortex::io {

/// An HDF5 file. Names are paths within it, and writing makes the groups on the way and replaces what is
/// there. A failure to read is an InputError, and one to write a std::runtime_error; both name the file.
class Hdf5File {
 public:
  static Hdf5File open(const Path& path);
  static Hdf5File create(const Path& path);
  static Hdf5File update(const Path& path);

  /// Takes over an identifier from H5Fopen. A collective file is closed only by close(), never by the
  /// destructor, which may run on one rank alone.
  Hdf5File(Path path, std::int64_t id, bool writable, bool collective = false);
  Hdf5File(Hdf5File&& other) noexcept;
  Hdf5File& operator=(Hdf5File&&) = delete;
  ~Hdf5File();

  /// Unlike the destructor, reports a failure.
  void close();

  [[nodiscard]] const Path& path() const { return path_; }
  [[nodiscard]] bool has(const std::string& name) const;
  [[nodiscard]] std::vector<std::string> children(const std::string& group) const;
  [[nodiscard]] std::vector<std::string> all_datasets() const;
  [[nodiscard]] Shape shape(const std::string& name) const;
  [[nodiscard]] Shape chunk_shape(const std::string& name) const;  ///< empty if contiguous
  [[nodiscard]] bool holds_text(const std::string& name) const;
  [[nodiscard]] bool holds_bytes(const std::string& name) const;   ///< unsigned ones
  [[nodiscard]] Index byte_offset(const std::string& name) const;  ///< of a contiguous dataset in the file

  /// Converts from any stored numeric type, h5py's booleans included.
  template <class T>
  void read(const std::string& name, const Slab& slab, std::span<T> out) const {
    read_bytes(name, slab, element_type_of<T>, std::as_writable_bytes(out));
  }
  template <class T>
  [[nodiscard]] std::vector<T> read(const std::string& name) const {
    const Shape whole = shape(name);
    std::vector<T> values(element_count(whole));
    read(name, Slab::whole(whole), std::span(values));
    return values;
  }
  /// The first axis by all the others.
  template <class T = double>
  [[nodiscard]] MatrixOf<T> read_matrix(const std::string& name) const {
    const Shape whole = shape(name);
    const Index rows = whole.empty() ? 1 : whole[0];
    MatrixOf<T> values(rows, rows == 0 ? 0 : element_count(whole) / rows);
    read(name, Slab::whole(whole), values_of(values));
    return values;
  }
  [[nodiscard]] std::vector<std::string> read_strings(const std::string& name) const;

  template <class T>
  void write(const std::string& name, std::span<T> values, const Shape& shape) {
    allocate(name, element_type_of<std::remove_const_t<T>>, shape);
    write_slab(name, Slab::whole(shape), values);
  }
  template <class T>
  void write(const std::string& name, const std::vector<T>& values) {
    write(name, std::span(values), {std::ssize(values)});
  }
  template <class T>
  void write(const std::string& name, const Eigen::VectorX<T>& values) {
    write(name, values_of(values), {values.size()});
  }
  template <class T>
  void write(const std::string& name, const MatrixOf<T>& values) {
    write(name, values_of(values), {values.rows(), values.cols()});
  }
  void write(const std::string& name, const std::vector<std::string>& texts);
  void write_text(const std::string& name, const std::string& text);

  /// A contiguous dataset whose place in the file is fixed at once, to be filled slab by slab.
  void allocate(const std::string& name, ElementType type, const Shape& shape);
  template <class T>
  void write_slab(const std::string& name, const Slab& slab, std::span<T> values) {
    write_bytes(name, slab, element_type_of<std::remove_const_t<T>>, std::as_bytes(values));
  }

  void read_bytes(const std::string& name, const Slab& slab, ElementType type,
                  std::span<std::byte> out) const;
  void write_bytes(const std::string& name, const Slab& slab, ElementType type,
                   std::span<const std::byte> bytes);

  void make_group(const std::string& name);
  void remove(const std::string& name);

  /// Copies a dataset or a whole group from another file.
  void copy(const Hdf5File& from, const std::string& name, const std::string& new_name);

  void set_attribute(const std::string& object, const std::string& name, const std::string& text);
  void set_attribute(const std::string& object, const std::string& name, double number);
  [[nodiscard]] std::optional<std::string> text_attribute(const std::string& object,
                                                          const std::string& name) const;
  [[nodiscard]] std::optional<double> number_attribute(const std::string& object,
                                                       const std::string& name) const;

  /// Names a dataset's axes in its attribute "axes", such as "voxel, delay, feature".
  void label_axes(const std::string& name, const std::string& axes) { set_attribute(name, "axes", axes); }

 private:
  template <class Status>
  Status checked(Status status, std::string_view action, const std::string& name) const;
  [[nodiscard]] std::int64_t open_dataset(const std::string& name) const;
  std::int64_t create_dataset(const std::string& name, std::int64_t type, const Shape& shape);
  void write_texts(const std::string& name, const std::vector<std::string>& texts, const Shape& shape);
  void write_attribute(const std::string& object, const std::string& name, std::int64_t type,
                       const void* value);

  Path path_;
  std::int64_t id_;
  bool writable_;
  bool collective_;
};

}  // namespace semcortex::io
