#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "semcortex/vision/nearest.hpp"

namespace semcortex::vision {

// With q and c centred, |q - c|^2 <= best means q.c - |c|^2 / 2 >= (|q|^2 - best) / 2. On principal axes,
// q.c is at most the product over the first few axes plus the product of the lengths of what is left.
// Each step of the search adds a few more axes to that bound. Its last pair of numbers adds the new product
// of lengths and takes away the previous one, so that a step is nothing but a short dot product.
inline constexpr Index pairs_per_step = 12;
inline constexpr Index axes_per_step = 2 * (pairs_per_step - 1);
inline constexpr Index most_steps = 6;
inline constexpr Index tile_width = 16;
inline constexpr Index queries_at_once = 512;

/// Coordinates are multiplied by this before rounding. The longest possible vector still fits 16 bits.
inline constexpr std::int32_t coordinate_scale = 6;

using Pair = std::array<std::int16_t, 2>;
using Step = std::array<Pair, pairs_per_step>;

/// Codewords that lie close together, and so tend to be ruled out together.
struct alignas(64) Tile {
  std::array<std::int32_t, tile_width> offsets;  // -|c|^2 / 2, plus an allowance for rounding.
  std::array<Word, tile_width> words;            // no_word where the last tile is not full.
  std::array<std::array<std::array<Pair, tile_width>, pairs_per_step>, most_steps> steps;
};

struct QueryBatch {
  Descriptors descriptors;
  Index steps = 0;
  std::array<std::array<Step, queries_at_once>, most_steps> coordinates;
  std::array<std::int32_t, queries_at_once> offsets;  // |q|^2 / 2, less an allowance for rounding.
};

/// Starts each match from the nearest of its `candidates`, of which there are `each` to a descriptor.
void match_candidates(Descriptors descriptors, std::span<const Descriptor> codebook, const Word* candidates,
                      Index each, Match* matches);

/// Replaces each match by the nearest codeword of all.
void improve_matches(const QueryBatch& batch, std::span<const Tile> tiles,
                     std::span<const Descriptor> codebook, Match* matches);

/// For each query, the word with the highest bound after the first step.
void most_promising(const QueryBatch& batch, std::span<const Tile> tiles, Word* words);

/// Subtracts `centre`, and returns the squared length of the result.
std::int32_t centred(const Descriptor& descriptor, const Descriptor& centre, float* out);

/// Rounds a step's coordinates into its first pairs, and returns their sum of squares before rounding.
float round_step(const float* coordinates, Step& step);

}  // namespace semcortex::vision
