#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "semcortex/core/index.hpp"

namespace semcortex::rsa {

/// So many sequences are counted side by side.
inline constexpr Index inversion_lanes = 16;
using Inversions = std::array<std::int64_t, inversion_lanes>;

/// `keys` has rows of one even number for each sequence, and `order` lists the rows that make the sequences.
/// Gives each one's pairs that strictly descend. `work` has room for as many rows as are listed.
Inversions count_inversions(const std::uint16_t* keys, std::span<const std::uint32_t> order,
                            std::uint16_t* work);
Inversions count_inversions(const std::uint32_t* keys, std::span<const std::uint32_t> order,
                            std::uint32_t* work);

}  // namespace semcortex::rsa
