#include "semcortex/brain/mesh.hpp"

#include "semcortex/core/error.hpp"

namespace semcortex::brain {

void check_mesh(const Mesh& mesh) {
  if (mesh.vertices.cols() != 3 || mesh.triangles.cols() != 3 || mesh.triangles.rows() == 0)
    throw InputError("a surface needs vertices of 3 coordinates and triangles of 3 corners");
  if (!mesh.vertices.allFinite()) throw InputError("a vertex has a coordinate that is not finite");
  for (const std::int32_t corner : values_of(mesh.triangles))
    if (corner < 0 || corner >= mesh.vertex_count())
      throw InputError("a triangle names vertex {}, but there are {} vertices", corner, mesh.vertex_count());
}

Mesh flat_sheet(Index rows, Index columns, float spacing_mm) {
  Mesh mesh{MatrixF(rows * columns, 3), MatrixOf<std::int32_t>(2 * (rows - 1) * (columns - 1), 3)};
  const auto across = static_cast<std::int32_t>(columns);
  Index triangle = 0;
  for (std::int32_t vertex = 0; vertex < mesh.vertex_count(); ++vertex) {
    const Index row = vertex / columns;
    const Index column = vertex % columns;
    mesh.vertices.row(vertex) << spacing_mm * static_cast<float>(column),
        spacing_mm * static_cast<float>(row), 0;
    if (row + 1 == rows || column + 1 == columns) continue;
    mesh.triangles.row(triangle++) << vertex, vertex + 1, vertex + across + 1;
    mesh.triangles.row(triangle++) << vertex, vertex + across + 1, vertex + across;
  }
  return mesh;
}

}  // namespace semcortex::brain
