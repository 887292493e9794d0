#pragma once

#include "semcortex/brain/mesh.hpp"
#include "semcortex/io/files.hpp"

namespace semcortex::io {

/// A GIFTI surface or, under any other extension, one of FreeSurfer's triangle files such as lh.white.
/// FreeSurfer's vertices are moved to the scanner's coordinates if the file records its volume's centre.
brain::Mesh read_surface(const Path& path);

/// A surface with the vertices of `whole`, if that has any, or a FreeSurfer patch that was cut from it.
brain::Mesh read_surface_or_patch(const Path& path, const brain::Mesh& whole);

}  // namespace semcortex::io
