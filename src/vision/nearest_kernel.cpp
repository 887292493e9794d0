#include "vision/nearest_kernel.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>
#include <numeric>
#include <tuple>

// Tiles are held in arrays of vectors, which scalable vectors cannot form. Such CPUs run the NEON code.
#define HWY_DISABLED_TARGETS (HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128 | HWY_RVV)
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "vision/nearest_kernel.cpp"
#include <hwy/foreach_target.h>  // Must come before highway.h.

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace semcortex::vision::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

using Ints = hn::CappedTag<std::int32_t, tile_width>;
using IntVector = hn::Vec<Ints>;
constexpr Index lanes = MaxLanes(Ints());
constexpr Index parts = tile_width / lanes;
constexpr Index group = std::clamp<Index>(8 / parts, 1, 4);  // Queries whose sums fit the registers together.

using TileSums = std::array<IntVector, parts>;
using GroupSums = std::array<TileSums, group>;

/// The queries for which a tile is still in question, with their bounds so far.
struct Survivors {
  alignas(64) std::array<std::array<std::int32_t, tile_width>, queries_at_once + group> bounds;
  std::array<std::int32_t, queries_at_once + group> queries;
};

HWY_INLINE IntVector add_products(IntVector sum, const Pair& query, const Pair* words) {
#if HWY_TARGET == HWY_SCALAR
  return sum + Set(Ints(), query[0] * (*words)[0] + query[1] * (*words)[1]);
#else
  const Ints d;
  const hn::Repartition<std::int16_t, Ints> shorts;
  auto odd = Zero(d);
  const auto even = ReorderWidenMulAccumulate(d, BitCast(shorts, Set(d, std::bit_cast<std::int32_t>(query))),
                                              Load(shorts, words->data()), Zero(d), odd);
  sum += RearrangeToOddPlusEven(even, odd);
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_SSSE3
  asm("" : "+v"(sum.raw));  // Stops GCC from regrouping the additions, which spills the products to memory.
#endif
  return sum;
#endif
}

HWY_INLINE TileSums load_sums(const std::array<std::int32_t, tile_width>& values) {
  TileSums sums;
  for (Index part = 0; part < parts; ++part) sums[part] = Load(Ints(), &values[part * lanes]);
  return sums;
}

HWY_INLINE void add_step(const Tile& tile, Index step, const std::array<const Step*, group>& queries,
                         GroupSums& sums) {
#pragma GCC unroll 16
  for (Index pair = 0; pair < pairs_per_step; ++pair)
#pragma GCC unroll 4
    for (Index query = 0; query < group; ++query)
#pragma GCC unroll 4
      for (Index part = 0; part < parts; ++part)
        sums[query][part] =
            add_products(sums[query][part], (*queries[query])[pair], &tile.steps[step][pair][part * lanes]);
}

/// Writes the query at `place` among the survivors, and returns 1 if it should stay there. A branch here
/// would be mispredicted too often.
HWY_INLINE Index offer(const TileSums& sums, std::int32_t query, std::int32_t hurdle, Survivors& out,
                       Index place) {
  const Ints d;
  auto highest = sums[0];
  for (Index part = 1; part < parts; ++part) highest = Max(highest, sums[part]);
  for (Index part = 0; part < parts; ++part) Store(sums[part], d, &out.bounds[place][part * lanes]);
  out.queries[place] = query;
  return AllFalse(d, highest > Set(d, hurdle)) ? 0 : 1;
}

/// Takes `count` queries one step further, and returns how many survive. The first step takes all queries.
template <bool first_step>
HWY_NOINLINE Index sift_queries(const QueryBatch& batch, const std::int32_t* hurdles, const Tile& tile,
                                Index step, Index count, const Survivors& in, Survivors& out) {
  Index kept = 0;
  for (Index first = 0; first < count; first += group) {
    std::array<std::int32_t, group> queries{};
    std::array<const Step*, group> coordinates{};
    GroupSums sums;
#pragma GCC unroll 4
    for (Index k = 0; k < group; ++k) {
      queries[k] = first_step ? static_cast<std::int32_t>(first + k) : in.queries[first + k];
      coordinates[k] = &batch.coordinates[step][queries[k]];
      sums[k] = load_sums(first_step ? tile.offsets : in.bounds[first + k]);
    }
    add_step(tile, step, coordinates, sums);
#pragma GCC unroll 4
    for (Index k = 0; k < group; ++k)
      kept += offer(sums[k], queries[k], hurdles[queries[k]], out, kept) & (first + k < count ? 1 : 0);
  }
  return kept;
}

/// The compiler turns this into multiply-adds of pairs for each instruction set.
HWY_INLINE std::int32_t squared_distance(const Descriptor& left, const Descriptor& right) {
  std::int32_t sum = 0;
  for (Index at = 0; at < descriptor_length; ++at) {
    const auto difference = static_cast<std::int16_t>(left[at] - right[at]);
    sum += difference * difference;
  }
  return sum;
}

HWY_INLINE void try_word(const Descriptor& descriptor, std::span<const Descriptor> codebook, Word word,
                         Match& match) {
  if (word == no_word) return;
  const std::int32_t distance = squared_distance(descriptor, codebook[word]);
  if (std::tie(distance, word) < std::tie(match.squared_distance, match.word)) match = {word, distance};
}

void match_candidates(Descriptors descriptors, std::span<const Descriptor> codebook, const Word* candidates,
                      Index each, Match* matches) {
  for (Index query = 0; query < std::ssize(descriptors); ++query) {
    matches[query] = {no_word, std::numeric_limits<std::int32_t>::max()};
    for (Index k = 0; k < each; ++k)
      try_word(descriptors[query], codebook, candidates[query * each + k], matches[query]);
  }
}

/// A codeword can equal or beat the match only if its bound is above this.
HWY_INLINE std::int32_t hurdle_for(std::int32_t offset, const Match& match) {
  return offset - coordinate_scale * coordinate_scale / 2 * match.squared_distance - 1;
}

HWY_INLINE std::uint64_t lanes_above(const std::array<std::int32_t, tile_width>& bounds,
                                     std::int32_t hurdle) {
  const Ints d;
  std::uint64_t above = 0;
  for (Index part = 0; part < parts; ++part) {
    std::array<std::uint8_t, 8> bits{};
    StoreMaskBits(d, Load(d, &bounds[part * lanes]) > Set(d, hurdle), bits.data());
    above |= static_cast<std::uint64_t>(bits[0] | bits[1] << 8) << (part * lanes);
  }
  return above;
}

void improve_matches(const QueryBatch& batch, std::span<const Tile> tiles,
                     std::span<const Descriptor> codebook, Match* matches) {
  const Index size = std::ssize(batch.descriptors);
  std::array<std::int32_t, queries_at_once> hurdles{};
  for (Index query = 0; query < size; ++query)
    hurdles[query] = hurdle_for(batch.offsets[query], matches[query]);
  Survivors left{};
  for (const Tile& tile : tiles) {
    Index count = sift_queries<true>(batch, hurdles.data(), tile, 0, size, left, left);
    for (Index step = 1; step < batch.steps && count > 0; ++step)
      count = sift_queries<false>(batch, hurdles.data(), tile, step, count, left, left);
    for (Index place = 0; place < count; ++place) {
      const std::int32_t query = left.queries[place];
      for (auto above = lanes_above(left.bounds[place], hurdles[query]); above != 0; above &= above - 1)
        try_word(batch.descriptors[query], codebook, tile.words[std::countr_zero(above)], matches[query]);
      hurdles[query] = hurdle_for(batch.offsets[query], matches[query]);
    }
  }
}

void most_promising(const QueryBatch& batch, std::span<const Tile> tiles, Word* words) {
  const Index size = std::ssize(batch.descriptors);
  std::array<std::int32_t, queries_at_once> highest{};
  highest.fill(std::numeric_limits<std::int32_t>::min());
  Survivors left{};
  for (const Tile& tile : tiles) {
    const Index count = sift_queries<true>(batch, highest.data(), tile, 0, size, left, left);
    for (Index place = 0; place < count; ++place) {
      const auto& bounds = left.bounds[place];
      const std::int32_t top = std::ranges::max(bounds);
      highest[left.queries[place]] = top;
      words[left.queries[place]] = tile.words[std::countr_zero(lanes_above(bounds, top - 1))];
    }
  }
}

std::int32_t centred(const Descriptor& descriptor, const Descriptor& centre, float* HWY_RESTRICT out) {
  for (Index at = 0; at < descriptor_length; ++at) out[at] = static_cast<float>(descriptor[at] - centre[at]);
  return squared_distance(descriptor, centre);
}

float round_step(const float* coordinates, Step& step) {
  const hn::CappedTag<float, 4> d;
  const hn::Rebind<std::int16_t, decltype(d)> shorts;
  auto squares = Zero(d);
  for (std::size_t at = 0; at < 2 * pairs_per_step; at += Lanes(d)) {
    const auto values =
        IfThenElseZero(Iota(d, static_cast<float>(at)) < Set(d, axes_per_step), LoadU(d, coordinates + at));
    squares = MulAdd(values, values, squares);
    StoreU(DemoteTo(shorts, NearestInt(values)), shorts, &step[at / 2][at % 2]);
  }
  return GetLane(SumOfLanes(d, squares));
}

}  // namespace semcortex::vision::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace semcortex::vision {

HWY_EXPORT(match_candidates);
HWY_EXPORT(improve_matches);
HWY_EXPORT(most_promising);
HWY_EXPORT(centred);
HWY_EXPORT(round_step);

void match_candidates(Descriptors descriptors, std::span<const Descriptor> codebook, const Word* candidates,
                      Index each, Match* matches) {
  HWY_DYNAMIC_DISPATCH(match_candidates)(descriptors, codebook, candidates, each, matches);
}

void improve_matches(const QueryBatch& batch, std::span<const Tile> tiles,
                     std::span<const Descriptor> codebook, Match* matches) {
  HWY_DYNAMIC_DISPATCH(improve_matches)(batch, tiles, codebook, matches);
}

void most_promising(const QueryBatch& batch, std::span<const Tile> tiles, Word* words) {
  HWY_DYNAMIC_DISPATCH(most_promising)(batch, tiles, words);
}

std::int32_t centred(const Descriptor& descriptor, const Descriptor& centre, float* out) {
  return HWY_DYNAMIC_DISPATCH(centred)(descriptor, centre, out);
}

float round_step(const float* coordinates, Step& step) {
  return HWY_DYNAMIC_DISPATCH(round_step)(coordinates, step);
}

}  // namespace semcortex::vision
#endif
