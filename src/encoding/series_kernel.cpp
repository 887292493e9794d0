// Work on time series that runs across voxels, one voxel to a lane.
#include <algorithm>
#include <limits>
#include <vector>

#include "encoding/kernels.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "encoding/series_kernel.cpp"
#include <hwy/aligned_allocator.h>
#include <hwy/foreach_target.h>  // IWYU pragma: keep
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace semcortex::encoding::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

using Voxels = hn::CappedTag<float, 16>;
constexpr Voxels voxels;
constexpr Index width = hn::MaxLanes(Voxels());
constexpr float infinity = std::numeric_limits<float>::infinity();

/// Keeps the window sorted, without a branch. One row of infinities lies beyond its end.
HWY_INLINE void replace_in_sorted(float* sorted, Index window, hn::Vec<Voxels> leaving,
                                  hn::Vec<Voxels> entering) {
  auto below = hn::Set(voxels, -infinity);
  auto here = hn::Load(voxels, sorted);
  for (Index place = 0; place < window; ++place) {
    const auto next = hn::Load(voxels, sorted + (place + 1) * width);
    const auto staying = hn::IfThenElse(hn::Lt(here, leaving), here, next);
    hn::Store(hn::Max(below, hn::Min(staying, entering)), voxels, sorted + place * width);
    below = staying;
    here = next;
  }
}

Index mirrored(Index row, Index rows) {
  const Index folded = (row % (2 * rows) + 2 * rows) % (2 * rows);
  return folded < rows ? folded : 2 * rows - 1 - folded;
}

void remove_medians(Strided<float> run, Index window) {
  const Index padded_rows = run.rows + window - 1;
  const auto padded = hwy::AllocateAligned<float>(padded_rows * width);
  const auto sorted = hwy::AllocateAligned<float>((window + 1) * width);
  std::fill_n(padded.get(), padded_rows * width, 0.0F);
  const auto at = [&](Index row) { return padded.get() + row * width; };
  for (Index first = 0; first < run.columns; first += width) {
    const Index count = std::min(width, run.columns - first);
    for (Index row = 0; row < padded_rows; ++row)
      std::copy_n(run.row(mirrored(row - window / 2, run.rows)) + first, count, at(row));
    std::fill_n(sorted.get(), (window + 1) * width, infinity);
    for (Index row = 0; row < padded_rows; ++row) {
      const auto leaving = row < window ? hn::Set(voxels, infinity) : hn::Load(voxels, at(row - window));
      replace_in_sorted(sorted.get(), window, leaving, hn::Load(voxels, at(row)));
      if (row + 1 < window) continue;
      for (Index lane = 0; lane < count; ++lane)
        run.row(row + 1 - window)[first + lane] -= sorted[window / 2 * width + lane];
    }
  }
}

/// Two shuffles at a time, as each sum is a chain of additions that wait for each other.
HWY_INLINE hn::Vec<Voxels> count_in_lanes(const float* table, Strided<const std::uint16_t> orders,
                                          hn::Vec<Voxels> threshold) {
  const auto one = hn::Set(voxels, 1);
  auto reached = hn::Zero(voxels);
  for (Index shuffle = 0; shuffle < orders.rows; shuffle += 2) {
    const std::uint16_t* order = orders.row(shuffle);
    const std::uint16_t* other_order = orders.row(std::min(shuffle + 1, orders.rows - 1));
    auto sum = hn::Zero(voxels);
    auto other_sum = hn::Zero(voxels);
    for (Index block = 0; block < orders.columns; ++block) {
      sum = hn::Add(sum, hn::Load(voxels, table + order[block] * width));
      other_sum = hn::Add(other_sum, hn::Load(voxels, table + other_order[block] * width));
    }
    reached = hn::Add(reached, hn::IfThenElseZero(hn::Ge(sum, threshold), one));
    if (order != other_order)
      reached = hn::Add(reached, hn::IfThenElseZero(hn::Ge(other_sum, threshold), one));
  }
  return reached;
}

void count_shuffles(Strided<const float> products, Strided<const std::uint16_t> orders,
                    const float* threshold, float* counts) {
  const auto table = hwy::AllocateAligned<float>((products.rows + 1) * width);
  float* spare = table.get() + products.rows * width;
  std::fill(table.get(), spare + width, 0.0F);
  for (Index first = 0; first < products.columns; first += width) {
    const Index count = std::min(width, products.columns - first);
    for (Index row = 0; row < products.rows; ++row)
      std::copy_n(products.row(row) + first, count, table.get() + row * width);
    std::copy_n(threshold + first, count, spare);
    hn::Store(count_in_lanes(table.get(), orders, hn::Load(voxels, spare)), voxels, spare);
    std::copy_n(spare, count, counts + first);
  }
}

}  // namespace semcortex::encoding::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace semcortex::encoding {

HWY_EXPORT(remove_medians);
HWY_EXPORT(count_shuffles);

void subtract_medians(Strided<float> run, Index window) { HWY_DYNAMIC_DISPATCH(remove_medians)(run, window); }

void count_reaching(Strided<const float> products, Strided<const std::uint16_t> orders,
                    const float* threshold, float* counts) {
  HWY_DYNAMIC_DISPATCH(count_shuffles)(products, orders, threshold, counts);
}

}  // namespace semcortex::encoding
#endif
