#pragma once

#include <string>

#include "semcortex/brain/mesh.hpp"
#include "semcortex/io/files.hpp"

// GIFTI files may be gzipped as a whole (.gii.gz), and their arrays held as text, base64, compressed
// base64 or an external file.
namespace semcortex::io {

struct GiftiHeader {
  Index vertices = 0;
  Index maps = 0;         ///< Samples of a time series, whether it is one array or one array a sample.
  std::string structure;  ///< Such as CortexLeft; may be empty.
};

/// Of a file of values on vertices. A surface is refused.
GiftiHeader read_gifti_header(const Path& path);

/// Maps x vertices.
MatrixF read_gifti_values(const Path& path);

brain::Mesh read_gifti_surface(const Path& path);

void write_gifti_values(const Path& path, ConstMatrixRefF maps, const std::string& structure = "");
void write_gifti_surface(const Path& path, const brain::Mesh& mesh, const std::string& structure = "");

}  // namespace semcortex::io
