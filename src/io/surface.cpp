#include "semcortex/io/surface.hpp"

#include <bit>
#include <sstream>

#include "semcortex/core/error.hpp"
#include "semcortex/core/packing.hpp"
#include "semcortex/io/elements.hpp"
#include "semcortex/io/gifti.hpp"
#include "semcortex/io/input_stream.hpp"

namespace semcortex::io {
namespace {

/// Takes rows x columns big-endian numbers of four bytes off the front.
template <class T>
MatrixOf<T> take_big_endian(std::string_view& bytes, Index rows, Index columns) {
  if (rows < 0 || 4 * rows * columns > std::ssize(bytes)) throw InputError("is cut short or damaged");
  Matrix values(rows, columns);
  decode_elements(bytes_of(bytes).data(), {element_type_of<T>, std::endian::native != std::endian::big},
                  values_of(values));
  bytes.remove_prefix(4 * values.size());
  return values.cast<T>();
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

/// A patch lists vertices, counted from 1 and negative on its rim, with their new places.
brain::Mesh parse_freesurfer_patch(std::string_view bytes, const brain::Mesh& whole) {
  if (whole.vertex_count() == 0)
    throw InputError(
        "is a patch, which has no triangles\nGive the surface that it was cut from as --surface.");
  brain::Mesh patch{MatrixF::Zero(whole.vertex_count(), 3), {}};
  std::vector<bool> kept(whole.vertex_count());
  for (Index left = take_big_endian<std::int32_t>(bytes, 1, 2)(0, 1); left > 0; --left) {
    const Index vertex = std::abs(Index{take_big_endian<std::int32_t>(bytes, 1, 1)(0, 0)}) - 1;
    if (vertex < 0 || vertex >= whole.vertex_count())
      throw InputError("names vertex {}, but its --surface has {}", vertex, whole.vertex_count());
    patch.vertices.row(vertex) = take_big_endian<float>(bytes, 1, 3);
    kept[vertex] = true;
  }
  std::vector<Index> triangles = sequence(whole.triangles.rows());
  std::erase_if(triangles, [&](Index at) {
    return !std::ranges::all_of(row_of(whole.triangles, at), [&](Index vertex) { return kept[vertex]; });
  });
  patch.triangles = whole.triangles(triangles, Eigen::all);
  brain::check_mesh(patch);
  return patch;
}

}  // namespace

brain::Mesh read_surface(const Path& path) {
  if (extension_of(path) == ".gii") return read_gifti_surface(path);
  const std::string bytes = read_file(path);
  return in_context(path.string(), [&] { return parse_freesurfer_surface(bytes); });
}

brain::Mesh read_surface_or_patch(const Path& path, const brain::Mesh& whole) {
  if (const std::string bytes = read_file(path); bytes.starts_with("\xff\xff\xff\xff"))
    return in_context(path.string(), [&] { return parse_freesurfer_patch(bytes, whole); });
  brain::Mesh mesh = read_surface(path);
  if (whole.vertex_count() > 0 && mesh.vertex_count() != whole.vertex_count())
    throw InputError("{}: has {} vertices, but its --surface has {}", path.string(), mesh.vertex_count(),
                     whole.vertex_count());
  return mesh;
}

}  // namespace semcortex::io
