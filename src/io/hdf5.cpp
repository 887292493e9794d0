#include "semcortex/io/hdf5.hpp"

#include <hdf5.h>

#include <array>
#include <bit>
#include <cstring>

#include "io/arrays.hpp"
#include "semcortex/core/error.hpp"

namespace semcortex::io {
namespace {

static_assert(std::is_same_v<hid_t, std::int64_t>);

/// Owns any kind of HDF5 identifier.
class Id {
 public:
  explicit Id(hid_t id) : id_(id) {}
  Id(Id&& other) noexcept : id_(std::exchange(other.id_, H5I_INVALID_HID)) {}
  Id& operator=(Id&&) = delete;
  ~Id() {
    if (id_ >= 0) H5Idec_ref(id_);
  }
  operator hid_t() const { return id_; }

 private:
  hid_t id_;
};

/// The innermost message on HDF5's error stack, or the system's own words within it.
std::string hdf5_cause() {
  std::string cause = "unknown cause";
  const auto keep_first = [](unsigned depth, const H5E_error2_t* error, void* out) -> herr_t {
    if (depth == 0 && error->desc != nullptr) *static_cast<std::string*>(out) = error->desc;
    return 0;
  };
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, keep_first, &cause);
  constexpr std::string_view marker = "error message = '";
  const std::size_t start = cause.find(marker);
  if (start == std::string::npos) return cause;
  cause.erase(0, start + marker.size());
  return cause.substr(0, cause.find('\''));
}

Id file_access() {
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
  Id access(H5Pcreate(H5P_FILE_ACCESS));
  H5Pset_file_locking(access, false, true);  // Cluster file systems often have no locks.
  H5Pset_alignment(access, 1, 64);           // Datasets are mapped and read by vector instructions.
  H5Pset_sieve_buf_size(access, 0);          // Otherwise a narrow slab reads 64 kB for each of its rows.
  return access;
}

Id making_groups() {
  Id links(H5Pcreate(H5P_LINK_CREATE));
  H5Pset_create_intermediate_group(links, 1);
  H5Pset_char_encoding(links, H5T_CSET_UTF8);
  return links;
}

hid_t native_type(ElementType type) {
  if (type.kind == ElementType::Kind::floating) return type.bytes == 4 ? H5T_NATIVE_FLOAT : H5T_NATIVE_DOUBLE;
  const std::array with_sign{H5T_NATIVE_INT8, H5T_NATIVE_INT16, H5T_NATIVE_INT32, H5T_NATIVE_INT64};
  const std::array without{H5T_NATIVE_UINT8, H5T_NATIVE_UINT16, H5T_NATIVE_UINT32, H5T_NATIVE_UINT64};
  const int size = std::countr_zero(static_cast<unsigned>(type.bytes));
  return type.kind == ElementType::Kind::integer ? with_sign.at(size) : without.at(size);
}

Id text_type() {
  Id type(H5Tcopy(H5T_C_S1));
  H5Tset_size(type, H5T_VARIABLE);
  H5Tset_cset(type, H5T_CSET_UTF8);
  return type;
}

std::vector<hsize_t> extents(const Shape& shape) { return {shape.begin(), shape.end()}; }

Id space_of(const Shape& shape) {
  return Id(H5Screate_simple(static_cast<int>(shape.size()), extents(shape).data(), nullptr));
}

Id selection(hid_t dataset, const Slab& slab) {
  Id space(H5Dget_space(dataset));
  ensure(H5Sget_simple_extent_ndims(space) == std::ssize(slab.count), "a slab with the dataset's axes");
  if (!slab.count.empty()) {
    H5Sselect_hyperslab(space, H5S_SELECT_SET, extents(slab.start).data(), nullptr,
                        extents(slab.count).data(), nullptr);
  }
  return space;
}

/// Fixed or variable in length. `read` fills a buffer with values of the stored type.
template <class Read>
std::vector<std::string> texts_of(hid_t type, Index count, Read read) {
  std::vector<std::string> texts;
  if (H5Tis_variable_str(type) > 0) {
    std::vector<char*> pointers(count);
    read(pointers.data());
    for (char* pointer : pointers) {
      texts.emplace_back(pointer == nullptr ? "" : pointer);
      H5free_memory(pointer);
    }
    return texts;
  }
  const std::size_t width = H5Tget_size(type);
  std::vector<char> letters(count * width);
  read(letters.data());
  for (Index i = 0; i < count; ++i)
    texts.emplace_back(&letters[i * width], strnlen(&letters[i * width], width));
  return texts;
}

Id single_attribute(hid_t file, const std::string& object, const std::string& name) {
  Id attribute(H5Aopen_by_name(file, object.c_str(), name.c_str(), H5P_DEFAULT, H5P_DEFAULT));
  const bool single = attribute >= 0 && H5Sget_simple_extent_npoints(Id(H5Aget_space(attribute))) == 1;
  return single ? std::move(attribute) : Id(H5I_INVALID_HID);
}

}  // namespace

template <class Status>
Status Hdf5File::checked(Status status, std::string_view action, const std::string& name) const {
  if (status >= 0) return status;
  const std::string message = fmt::format("{}: cannot {} {}: {}", path_.string(), action, name, hdf5_cause());
  if (writable_) throw std::runtime_error(message);
  throw InputError("{}", message);
}

Hdf5File::Hdf5File(Path path, std::int64_t id, bool writable, bool collective)
    : path_(std::move(path)), id_(id), writable_(writable), collective_(collective) {
  checked(id_, "open", "it as HDF5");
}

Hdf5File Hdf5File::open(const Path& path) {
  const ReadOnlyFile readable(path);
  return {path, H5Fopen(path.c_str(), H5F_ACC_RDONLY, file_access()), false};
}

Hdf5File Hdf5File::create(const Path& path) {
  return {path, H5Fcreate(path.c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, file_access()), true};
}

Hdf5File Hdf5File::update(const Path& path) {
  return {path, H5Fopen(path.c_str(), H5F_ACC_RDWR, file_access()), true};
}

Hdf5File::Hdf5File(Hdf5File&& other) noexcept
    : path_(std::move(other.path_)),
      id_(std::exchange(other.id_, H5I_INVALID_HID)),
      writable_(other.writable_),
      collective_(other.collective_) {}

Hdf5File::~Hdf5File() {
  if (id_ >= 0 && !collective_) H5Fclose(id_);
}

void Hdf5File::close() { checked(H5Fclose(std::exchange(id_, H5I_INVALID_HID)), "finish", "the file"); }

bool Hdf5File::has(const std::string& name) const {
  return H5Oexists_by_name(id_, name.c_str(), H5P_DEFAULT) > 0;
}

std::vector<std::string> Hdf5File::children(const std::string& group) const {
  std::vector<std::string> names;
  const auto collect = [](hid_t, const char* name, const H5L_info_t*, void* out) -> herr_t {
    static_cast<std::vector<std::string>*>(out)->emplace_back(name);
    return 0;
  };
  checked(H5Literate_by_name(id_, group.c_str(), H5_INDEX_NAME, H5_ITER_INC, nullptr, collect, &names,
                             H5P_DEFAULT),
          "list", group);
  return names;
}

std::vector<std::string> Hdf5File::all_datasets() const {
  std::vector<std::string> names;
  const auto collect = [](hid_t root, const char* name, const H5L_info_t*, void* out) -> herr_t {
    if (H5Iget_type(Id(H5Oopen(root, name, H5P_DEFAULT))) == H5I_DATASET)
      static_cast<std::vector<std::string>*>(out)->emplace_back(name);
    return 0;
  };
  checked(H5Lvisit(id_, H5_INDEX_NAME, H5_ITER_INC, collect, &names), "list", "its datasets");
  return names;
}

std::int64_t Hdf5File::open_dataset(const std::string& name) const {
  return checked(H5Dopen2(id_, name.c_str(), H5P_DEFAULT), "open the dataset", name);
}

Shape Hdf5File::shape(const std::string& name) const {
  const Id space(H5Dget_space(Id(open_dataset(name))));
  if (H5Sget_simple_extent_type(space) == H5S_NULL) return {0};
  std::vector<hsize_t> sizes(checked(H5Sget_simple_extent_ndims(space), "measure", name));
  H5Sget_simple_extent_dims(space, sizes.data(), nullptr);
  Shape found(sizes.begin(), sizes.end());
  in_context(path_.string() + ":" + name, [&] { checked_byte_count(found, 1); });
  return found;
}

Shape Hdf5File::chunk_shape(const std::string& name) const {
  const Id layout(H5Dget_create_plist(Id(open_dataset(name))));
  if (H5Pget_layout(layout) != H5D_CHUNKED) return {};
  std::array<hsize_t, H5S_MAX_RANK> sizes{};
  const int axes = checked(H5Pget_chunk(layout, H5S_MAX_RANK, sizes.data()), "measure", name);
  return {sizes.begin(), sizes.begin() + axes};
}

bool Hdf5File::holds_text(const std::string& name) const {
  return H5Tget_class(Id(H5Dget_type(Id(open_dataset(name))))) == H5T_STRING;
}

bool Hdf5File::holds_bytes(const std::string& name) const {
  const Id type(H5Dget_type(Id(open_dataset(name))));
  return H5Tget_class(type) == H5T_INTEGER && H5Tget_size(type) == 1 && H5Tget_sign(type) == H5T_SGN_NONE;
}

Index Hdf5File::byte_offset(const std::string& name) const {
  return checked(static_cast<Index>(H5Dget_offset(Id(open_dataset(name)))), "locate", name);
}

void Hdf5File::read_bytes(const std::string& name, const Slab& slab, ElementType type,
                          std::span<std::byte> out) const {
  ensure(element_count(slab.count) * type.bytes == std::ssize(out), "room for a slab");
  if (out.empty()) return;
  const Id dataset(open_dataset(name));
  checked(H5Dread(dataset, native_type(type), space_of(slab.count), selection(dataset, slab), H5P_DEFAULT,
                  out.data()),
          "read numbers from", name);
}

void Hdf5File::write_bytes(const std::string& name, const Slab& slab, ElementType type,
                           std::span<const std::byte> bytes) {
  ensure(element_count(slab.count) * type.bytes == std::ssize(bytes), "as many values as the slab holds");
  if (bytes.empty()) return;
  const Id dataset(open_dataset(name));
  checked(H5Dwrite(dataset, native_type(type), space_of(slab.count), selection(dataset, slab), H5P_DEFAULT,
                   bytes.data()),
          "write", name);
}

std::vector<std::string> Hdf5File::read_strings(const std::string& name) const {
  if (!holds_text(name)) throw InputError("{}:{}: does not hold text", path_.string(), name);
  const Id dataset(open_dataset(name));
  const Id type(H5Dget_type(dataset));
  return texts_of(type, element_count(shape(name)), [&](void* out) {
    if (out != nullptr)
      checked(H5Dread(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, out), "read text from", name);
  });
}

std::int64_t Hdf5File::create_dataset(const std::string& name, std::int64_t type, const Shape& shape) {
  remove(name);
  const Id layout(H5Pcreate(H5P_DATASET_CREATE));
  H5Pset_obj_track_times(layout, false);
  if (H5Tget_class(type) != H5T_STRING) {
    H5Pset_alloc_time(layout, H5D_ALLOC_TIME_EARLY);
    H5Pset_fill_time(layout, H5D_FILL_TIME_NEVER);
  }
  return checked(H5Dcreate2(id_, name.c_str(), type, space_of(shape), making_groups(), layout, H5P_DEFAULT),
                 "create", name);
}

void Hdf5File::allocate(const std::string& name, ElementType type, const Shape& shape) {
  const Id dataset(create_dataset(name, native_type(type), shape));
}

void Hdf5File::write_texts(const std::string& name, const std::vector<std::string>& texts,
                           const Shape& shape) {
  const Id type = text_type();
  const Id dataset(create_dataset(name, type, shape));
  std::vector<const char*> pointers;
  pointers.reserve(texts.size());
  for (const std::string& text : texts) pointers.push_back(text.c_str());
  if (!texts.empty())
    checked(H5Dwrite(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, pointers.data()), "write", name);
}

void Hdf5File::write(const std::string& name, const std::vector<std::string>& texts) {
  write_texts(name, texts, {std::ssize(texts)});
}

void Hdf5File::write_text(const std::string& name, const std::string& text) { write_texts(name, {text}, {}); }

void Hdf5File::make_group(const std::string& name) {
  if (has(name)) return;
  const Id group(
      checked(H5Gcreate2(id_, name.c_str(), making_groups(), H5P_DEFAULT, H5P_DEFAULT), "create", name));
}

void Hdf5File::remove(const std::string& name) {
  if (has(name)) checked(H5Ldelete(id_, name.c_str(), H5P_DEFAULT), "remove", name);
}

void Hdf5File::copy(const Hdf5File& from, const std::string& name, const std::string& new_name) {
  remove(new_name);
  checked(H5Ocopy(from.id_, name.c_str(), id_, new_name.c_str(), H5P_DEFAULT, making_groups()), "copy", name);
}

void Hdf5File::write_attribute(const std::string& object, const std::string& name, std::int64_t type,
                               const void* value) {
  const Id owner(checked(H5Oopen(id_, object.c_str(), H5P_DEFAULT), "open", object));
  if (H5Aexists(owner, name.c_str()) > 0) H5Adelete(owner, name.c_str());
  const Id attribute(
      checked(H5Acreate2(owner, name.c_str(), type, space_of({}), H5P_DEFAULT, H5P_DEFAULT), "create", name));
  checked(H5Awrite(attribute, type, value), "write", name);
}

void Hdf5File::set_attribute(const std::string& object, const std::string& name, const std::string& text) {
  const char* const pointer = text.c_str();
  write_attribute(object, name, text_type(), &pointer);
}

void Hdf5File::set_attribute(const std::string& object, const std::string& name, double number) {
  write_attribute(object, name, H5T_NATIVE_DOUBLE, &number);
}

std::optional<std::string> Hdf5File::text_attribute(const std::string& object,
                                                    const std::string& name) const {
  const Id attribute = single_attribute(id_, object, name);
  const Id type(H5Aget_type(attribute));
  if (H5Tget_class(type) != H5T_STRING) return std::nullopt;
  return texts_of(type, 1, [&](void* out) { checked(H5Aread(attribute, type, out), "read", name); })[0];
}

std::optional<double> Hdf5File::number_attribute(const std::string& object, const std::string& name) const {
  double number = 0;
  if (H5Aread(single_attribute(id_, object, name), H5T_NATIVE_DOUBLE, &number) < 0) return std::nullopt;
  return number;
}

}  // namespace semcortex::io
