#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace semcortex::io {

/// The bytes as a gzip file. ISA-L is several times faster than zlib, for much the same size on floats.
std::vector<std::byte> gzipped(std::span<const std::byte> bytes);

/// Inflates a gzip or zlib stream of under 4 GB. False unless it is sound and fills `out` exactly.
bool inflate_exactly(std::span<const std::byte> packed, std::span<std::byte> out);

/// The bytes as a zlib stream.
std::vector<std::byte> zlib_packed(std::span<const std::byte> bytes);

/// No stream inflates to more than this many times its size.
inline constexpr int greatest_deflate_ratio = 1032;

}  // namespace semcortex::io
