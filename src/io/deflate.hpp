#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace semcortex::io {

/// The bytes as a gzip file. ISA-L is several times faster than zlib, for much the same size on floats.
std::vector<std::byte> gzipped(std::span<const std::byte> bytes);

}  // namespace semcortex::io
