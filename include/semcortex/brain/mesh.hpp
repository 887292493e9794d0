#pragma once

#include <cstdint>

#include "semcortex/core/matrix.hpp"

namespace semcortex::brain {

/// A triangulated surface.
struct Mesh {
  MatrixF vertices;                  ///< Vertices x 3, in millimetres.
  MatrixOf<std::int32_t> triangles;  ///< Triangles x 3 vertex numbers.

  [[nodiscard]] Index vertex_count() const { return vertices.rows(); }
};

/// Throws InputError unless the vertices are finite points in space and every corner is one of them.
void check_mesh(const Mesh& mesh);

/// A sheet in the plane z = 0, whose vertices are numbered row by row.
Mesh flat_sheet(Index rows, Index columns, float spacing_mm);

}  // namespace semcortex::brain
