#include "semcortex/io/npy.hpp"

#include <fmt/ranges.h>

#include <array>
#include <bit>
#include <cstring>

#include "io/arrays.hpp"
#include "semcortex/core/error.hpp"
#include "semcortex/core/text.hpp"

namespace semcortex::io {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr std::string_view npy_magic = "\x93NUMPY";

struct NpyHeader {
  StoredType type;
  bool column_major;
  Shape shape;
  Index data_offset;
};

/// What follows 'key': in the header's Python dictionary.
std::string_view npy_field(std::string_view header, std::string_view key) {
  const std::size_t colon = header.find(':', header.find(fmt::format("'{}'", key)));
  if (colon == std::string_view::npos) throw InputError("its .npy header is damaged: it has no {}", key);
  return trimmed(header.substr(colon + 1));
}

StoredType npy_type(std::string_view field) {
  const std::string_view code = field.starts_with('\'') ? split(field, '\'')[1] : "a record type";
  if (code.starts_with("|O")) {
    throw InputError(
        "holds pickled Python objects, as GLMsingle writes by default\n"
        "Save the numbers as HDF5 or NIfTI, or as a plain array.");
  }
  const Index bytes = code.size() == 3 ? code[2] - '0' : 0;
  const char kind = bytes > 0 && code[1] == 'b' ? 'u' : bytes > 0 ? code[1] : '?';
  const bool known = (kind == 'i' || kind == 'u' || (kind == 'f' && bytes > 1)) && bytes <= 8 &&
                     std::has_single_bit(static_cast<unsigned>(bytes));
  if (!known) throw InputError("holds values of type {}, where real numbers are needed", code);
  return {{static_cast<ElementType::Kind>(kind), bytes}, code[0] == '>'};
}

Shape npy_shape(std::string_view field) {
  if (!field.starts_with('(')) throw InputError("its .npy header is damaged: the shape is not a tuple");
  Shape shape;
  for (const std::string_view piece : split(field.substr(1, field.find(')') - 1), ',')) {
    if (!trimmed(piece).empty()) shape.push_back(to_integer(trimmed(piece)).value_or(-1));
  }
  return shape;
}

NpyHeader read_npy_header(const ReadOnlyFile& file) {
  std::string start(std::min<Index>(file.size(), 1 << 16), '\0');
  start.resize(file.read_at(0, std::as_writable_bytes(std::span(start))));
  if (!start.starts_with(npy_magic) || start.size() < 12) throw InputError("is not a .npy file");
  const Index length_bytes = start[6] == 1 ? 2 : 4;
  std::uint32_t length = 0;
  std::memcpy(&length, &start[8], length_bytes);
  const std::string_view text = std::string_view(start).substr(8 + length_bytes, length);
  NpyHeader header{npy_type(npy_field(text, "descr")), npy_field(text, "fortran_order").starts_with("True"),
                   npy_shape(npy_field(text, "shape")), 8 + length_bytes + length};
  const Index needed = header.data_offset + checked_byte_count(header.shape, header.type.element.bytes);
  if (needed > file.size()) {
    throw InputError("is truncated: {} values need {} bytes, but it has {}", describe_shape(header.shape),
                     needed, file.size());
  }
  return header;
}

}  // namespace

std::unique_ptr<Array> open_npy(const Path& path) {
  const auto file = std::make_shared<ReadOnlyFile>(path);
  NpyHeader header = in_context(path.string(), [&] { return read_npy_header(*file); });
  if (header.column_major) std::ranges::reverse(header.shape);
  auto array = packed_array(
      header.shape, header.type,
      [file, offset = header.data_offset](Index position, Index size, std::vector<std::byte>& scratch) {
        scratch.resize(size);
        if (file->read_at(offset + position, scratch) < size)
          throw InputError("{}: shrank while being read", file->path().string());
        return scratch.data();
      });
  return header.column_major ? with_axes_reversed(std::move(array)) : std::move(array);
}

void write_npy(const Path& path, std::span<const std::byte> values, ElementType type, const Shape& shape) {
  std::string header = fmt::format("{{'descr': '<{}{}', 'fortran_order': False, 'shape': ({}{}), }}",
                                   static_cast<char>(type.kind), type.bytes, fmt::join(shape, ", "),
                                   shape.size() == 1 ? "," : "");
  header.resize(round_up(std::ssize(header) + 11, 64) - 11, ' ');
  header += '\n';
  std::string content(npy_magic);
  content += {1, 0, static_cast<char>(header.size() & 0xff), static_cast<char>(header.size() >> 8)};
  content += header;
  content.append(reinterpret_cast<const char*>(values.data()), values.size());
  write_file(path, content);
}

}  // namespace semcortex::io
