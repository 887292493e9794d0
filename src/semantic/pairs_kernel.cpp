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
constexpr Index vectors = tile_width / lanes;

/// The partners are added up first, which leaves one product for all of them.
HWY_INLINE void add_ring(const float* tile, const float* own, const std::int32_t* partners, Index count,
                         float* sums) {
  hn::Vec<Spaces> total[vectors];  // NOLINT(*-avoid-c-arrays): std::array drops the vector's attributes.
  for (auto& part : total) part = hn::Zero(spaces);
  for (Index partner = 0; partner < count; ++partner) {
    const float* row = tile + partners[partner] * tile_width;
    for (Index part = 0; part < vectors; ++part)
      total[part] = hn::Add(total[part], hn::Load(spaces, row + part * lanes));
  }
  for (Index part = 0; part < vectors; ++part) {
    float* sum = sums + part * lanes;
    hn::Store(hn::MulAdd(total[part], hn::Load(spaces, own + part * lanes), hn::Load(spaces, sum)), spaces,
              sum);
  }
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

void sum_pairs(const float* tile, Index voxels, const std::int32_t* pairs, Index furthest, double* sums) {
  constexpr Index stretch = 128;  // Short enough for sums in float.
  const Index size = (furthest + 1) * tile_width;
  const auto partial = hwy::AllocateAligned<float>(size + tile_width);
  float* earlier = partial.get() + size;
  std::fill_n(earlier, tile_width, 0.0F);
  for (Index first = 0; first < voxels; first += stretch) {
    std::fill_n(partial.get(), size, 0.0F);
    for (Index voxel = first; voxel < std::min(first + stretch, voxels); ++voxel) {
      const float* own = tile + voxel * tile_width;
      for (Index ring = 0; ring < furthest; ++ring) {
        add_ring(tile, own, pairs + 1, *pairs, partial.get() + ring * tile_width);
        pairs += 1 + *pairs;
      }
      add_earlier(own, earlier, partial.get() + furthest * tile_width);
    }
    for (Index at = 0; at < size; ++at) sums[at] += partial[at];
  }
}

}  // namespace semcortex::semantic::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace semcortex::semantic {

HWY_EXPORT(sum_pairs);

void add_pair_products(const float* tile, Index voxels, const std::int32_t* pairs, Index furthest,
                       double* sums) {
  HWY_DYNAMIC_DISPATCH(sum_pairs)(tile, voxels, pairs, furthest, sums);
}

}  // namespace semcortex::semantic
#endif
