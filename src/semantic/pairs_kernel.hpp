#pragma once

#include <cstdint>

#include "semcortex/core/index.hpp"

namespace semcortex::semantic {

inline constexpr Index tile_width = 64;

/// Adds to `sums`, (furthest + 1) x tile_width, the products of the rows of each pair: by distance, and last
/// over all pairs. `tile` is voxels x tile_width, aligned to 64 bytes.
void add_pair_products(const float* tile, Index voxels, const std::int32_t* pairs, Index furthest,
                       double* sums);

}  // namespace semcortex::semantic
