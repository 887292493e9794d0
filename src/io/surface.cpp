#include "semcortex/io/surface.hpp"

#include <bit>
#include <sstream>

#include "semcortex/core/error.hpp"
#include "semcortex/io/gifti.hpp"
#include "semcortex/io/input_stream.hpp"

namespace semcortex::io {
namespace {

/// Takes rows x columns big-endian numbers of four bytes off the front.
template <class T>
MatrixOf<T> take_big_endian(std::string_view& bytes, Index rows, Index columns) {
  if (rows < 0 || 4 * rows * columns > std::ssize(bytes)) throw InputError("is cut short or damaged");
  MatrixOf<T> values(rows, columns);
  for (T& value : values_of(values)) {
    std::uint32_t word = 0;
    for (const char byte : bytes.substr(0, 4)) word = word << 8 | static_cast<std::uint8_t>(byte);
    value = std::bit_cast<T>(word);
    bytes.remove_prefix(4);
  }
  return values;
}

/// The footer starts with tags, of which 2 says whether the vertices are in scanner coordinates already.
Eigen::RowVector3f scanner_offset(std::string_view footer) {
  Eigen::RowVector3f centre = Eigen::RowVector3f::Zero();
  const std::size_t line = footer.find("\ncras ");
  const bool in_scanner = footer.starts_with(std::string_view("\0\0\0\2\0\0\0\1", 8));
  if (line == std::string_view::npos || in_scanner || footer.find("valid = 1") > line) return centre;
  std::istringstream words{std::string(footer.substr(line))};
  std::string skipped;
  if (!(words >> skipped >> skipped >> centre[0] >> centre[1] >> centre[2]))
    throw InputError("has a damaged cras line");
  return centre;
}

brain::Mesh parse_freesurfer_surface(std::string_view bytes) {
  const std::size_t stamp_end = bytes.find("\n\n");
  if (!bytes.starts_with("\xff\xff\xfe") || stamp_end == std::string_view::npos)
    throw InputError("is neither a GIFTI surface (.gii) nor a FreeSurfer triangle surface, such as lh.white");
  bytes.remove_prefix(stamp_end + 2);
  const MatrixOf<std::int32_t> counts = take_big_endian<std::int32_t>(bytes, 1, 2);
  brain::Mesh mesh{take_big_endian<float>(bytes, counts(0, 0), 3),
                   take_big_endian<std::int32_t>(bytes, counts(0, 1), 3)};
  mesh.vertices.rowwise() += scanner_offset(bytes);
  brain::check_mesh(mesh);
  return mesh;
}

}  // namespace

brain::Mesh read_surface(const Path& path) {
  if (extension_of(path) == ".gii") return read_gifti_surface(path);
  const std::string bytes = read_file(path);
  return in_context(path.string(), [&] { return parse_freesurfer_surface(bytes); });
}

}  // namespace semcortex::io
