#pragma once

#include "semcortex/brain/mesh.hpp"
#include "semcortex/io/files.hpp"

namespace semcortex::io {

/// A GIFTI surface or, under any other extension, one of FreeSurfer's triangle files such as lh.white.
/// FreeSurfer's vertices are moved to the scanner's coordinates if the file records its volume's centre.
brain::Mesh read_surface(const Path& path);

}  // namespace semcortex::io
