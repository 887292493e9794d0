// Sums over pairs of voxels, one space to a lane.
#include "semantic/pairs_kernel.hpp"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "semantic/pairs_kernel.cpp"
#include <hwy/aligned_allocator.h>
#include <hwy/foreach_target.h>  // IWYU pragma: keep
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace semcortex::semantic::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

using Spaces = hn::CappedTag<float, 16>;
constexpr Spaces spaces;
constexpr Index lanes = hn::MaxLanes(Spaces());
using Shorts = hn::CappedTag<std::int16_t, 32>;
constexpr Shorts shorts;
constexpr Index short_lanes = hn::MaxLanes(Shorts());
constexpr Index vectors = tile_width / short_lanes;
constexpr Index most_added = 32;

HWY_INLINE hn::Vec<Spaces> widened(const std::int16_t* values) {
  const hn::Rebind<std::int16_t, Spaces> narrow;
  return hn::ConvertTo(spaces, hn::PromoteTo(hn::RebindToSigned<Spaces>(), hn::LoadU(narrow, values)));
}

/// The partners are added up first, which leaves one product for all of them.
HWY_INLINE void add_partners(const std::int16_t* tile, const float* own, const std::int32_t* partners,
                             Index count, float* sums) {
  // NOLINTBEGIN(*-avoid-c-arrays): std::array drops the attributes of vectors.
  hn::Vec<Shorts> total[vectors];
  alignas(64) std::int16_t stored[tile_width];
  // NOLINTEND(*-avoid-c-arrays)
  for (auto& part : total) part = hn::Zero(shorts);
  for (Index partner = 0; partner < count; ++partner) {
    const std::int16_t* row = tile + partners[partner] * tile_width;
    for (Index part = 0; part < vectors; ++part)
      total[part] = hn::Add(total[part], hn::Load(shorts, row + part * short_lanes));
  }
  for (Index part = 0; part < vectors; ++part) hn::Store(total[part], shorts, stored + part * short_lanes);
  for (Index at = 0; at < tile_width; at += lanes)
    hn::Store(hn::MulAdd(widened(stored + at), hn::Load(spaces, own + at), hn::Load(spaces, sums + at)),
              spaces, sums + at);
}

/// Pairs a voxel with all the earlier ones, through their running total.
HWY_INLINE void add_earlier(const float* own, float* earlier, float* sums) {
  for (Index at = 0; at < tile_width; at += lanes) {
    const auto value = hn::Load(spaces, own + at);
    const auto before = hn::Load(spaces, earlier + at);
    hn::Store(hn::MulAdd(value, before, hn::Load(spaces, sums + at)), spaces, sums + at);
    hn::Store(hn::Add(before, value), spaces, earlier + at);
  }
}

void sum_pairs(const std::int16_t* tile, Index voxels, const std::int32_t* pairs, Index furthest,
               double* sums) {
  constexpr Index stretch = 128;  // Short enough for sums in float.
  const Index size = (furthest + 1) * tile_width;
  const auto partial = hwy::AllocateAligned<float>(size + 2 * tile_width);
  float* earlier = partial.get() + size;
  float* own = earlier + tile_width;
  std::fill_n(earlier, tile_width, 0.0F);
  for (Index first = 0; first < voxels; first += stretch) {
    std::fill_n(partial.get(), size, 0.0F);
    for (Index voxel = first; voxel < std::min(first + stretch, voxels); ++voxel) {
      for (Index at = 0; at < tile_width; at += lanes)
        hn::Store(widened(tile + voxel * tile_width + at), spaces, own + at);
      for (Index ring = 0; ring < furthest; ++ring) {
        for (Index done = 0; done < *pairs; done += most_added)
          add_partners(tile, own, pairs + 1 + done, std::min(most_added, *pairs - done),
                       partial.get() + ring * tile_width);
        pairs += 1 + *pairs;
      }
      add_earlier(own, earlier, partial.get() + furthest * tile_width);
    }
    for (Index at = 0; at < size; ++at) sums[at] += partial[at] * (1.0 / (tile_unit * tile_unit));
  }
}

}  // namespace semcortex::semantic::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace semcortex::semantic {

HWY_EXPORT(sum_pairs);

void add_pair_products(const std::int16_t* tile, Index voxels, const std::int32_t* pairs, Index furthest,
                       double* sums) {
  HWY_DYNAMIC_DISPATCH(sum_pairs)(tile, voxels, pairs, furthest, sums);
}

}  // namespace semcortex::semantic
#endif
