#pragma once

#include <cstdint>

#include "semcortex/core/index.hpp"

namespace semcortex::semantic {

inline constexpr Index tile_width = 64;

/// What a coordinate of 1 is stored as. Short integers keep a neighbourhood in the fastest cache, and 32 of
/// these still add up without overflow.
inline constexpr Index tile_unit = 1023;

/// Adds to `sums`, (furthest + 1) x tile_width, the products of the rows of each pair: by distance, and last
/// over all pairs. `tile` is voxels x tile_width, aligned to 64 bytes.
void add_pair_products(const std::int16_t* tile, Index voxels, const std::int32_t* pairs, Index furthest,
                       double* sums);

}  // namespace semcortex::semantic
