// A merge sort by Batcher's bitonic network, which has no branches and so sorts a sequence in every lane.
// Before each merge, a key's lowest bit marks it as of the later half; where those keys end up gives the
// inversions.
#include "rsa/inversions_kernel.hpp"

#include <algorithm>
#include <limits>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "rsa/inversions_kernel.cpp"
#include <hwy/foreach_target.h>  // IWYU pragma: keep
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace semcortex::rsa::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

/// Sorts the lanes of one vector. Rows past the end stand for infinite keys, which no exchange would move.
template <class Key>
class LaneSort {
 public:
  using Tag = hn::CappedTag<Key, inversion_lanes>;
  static constexpr Index lanes = hn::MaxLanes(Tag());

  LaneSort(Key* work, Index count) : work_(work), count_(count) {}

  void run(const Key* keys, const std::uint32_t* order, std::int64_t* inversions) const {
    for (Index row = 0; row < count_; ++row)
      store(row, hn::Or(hn::LoadU(Tag(), keys + order[row] * inversion_lanes),
                        hn::Set(Tag(), static_cast<Key>(row & 1))));
    std::int64_t places_if_in_order = 0;
    for (Index half = 1; half < count_; half *= 2) {
      for (Index first = 0; first + half < count_; first += 2 * half) {
        const Index later = std::min(half, count_ - first - half);
        merge(first, half, later);
        places_if_in_order += later * half + later * (later - 1) / 2;
      }
      subtract_places(2 * half, inversions);
    }
    for (Index lane = 0; lane < lanes; ++lane) inversions[lane] += places_if_in_order;
  }

 private:
  using Keys = hn::Vec<Tag>;

  [[nodiscard]] HWY_INLINE Keys load(Index row) const { return hn::LoadU(Tag(), work_ + row * lanes); }
  HWY_INLINE void store(Index row, Keys keys) const { hn::StoreU(keys, Tag(), work_ + row * lanes); }

  static HWY_INLINE void order_pair(Keys& low, Keys& high) {
    const Keys least = hn::Min(low, high);
    high = hn::Max(low, high);
    low = least;
  }

  HWY_INLINE void exchange(Index low, Index high) const {
    const Keys one = load(low);
    const Keys other = load(high);
    store(low, hn::Min(one, other));
    store(high, hn::Max(one, other));
  }

  /// Two steps of the network, at gaps of `gap` and twice that, for the loads and stores of one.
  HWY_INLINE void exchange_four(Index row, Index gap) const {
    Keys a = load(row);
    Keys b = load(row + gap);
    Keys c = load(row + 2 * gap);
    Keys d = load(row + 3 * gap);
    order_pair(a, c);
    order_pair(b, d);
    order_pair(a, b);
    order_pair(c, d);
    store(row, a);
    store(row + gap, b);
    store(row + 2 * gap, c);
    store(row + 3 * gap, d);
  }

  HWY_INLINE void step(Index first, Index end, Index gap) const {
    for (; first + gap < end; first += 2 * gap)
      for (Index row = first; row < std::min(first + gap, end - gap); ++row) exchange(row, row + gap);
  }

  HWY_INLINE void merge(Index first, Index half, Index later) const {
    const Index end = first + half + later;
    for (Index at = 0; at < later; ++at) exchange(first + half - 1 - at, first + half + at);
    Index size = half;
    for (; size >= 4; size /= 4) {
      Index start = first;
      for (; start + size <= end; start += size)
        for (Index row = start; row < start + size / 4; ++row) exchange_four(row, size / 4);
      step(start, end, size / 2);
      step(start, end, size / 4);
    }
    if (size == 2) step(first, end, 1);
  }

  /// Takes off the marked keys' places in their runs of `size`, and marks every second run for the next
  /// merge.
  HWY_INLINE void subtract_places(Index size, std::int64_t* inversions) const {
    const Keys mark = hn::Set(Tag(), 1);
    const Index stretch = std::numeric_limits<Key>::max() / (size - 1);  // The sums cannot overflow in it.
    for (Index first = 0; first < count_; first += stretch) {
      Keys sums = hn::Zero(Tag());
      for (Index row = first; row < std::min(first + stretch, count_); ++row) {
        const Keys keys = load(row);
        sums =
            hn::Add(sums, hn::Mul(hn::And(keys, mark), hn::Set(Tag(), static_cast<Key>(row & (size - 1)))));
        store(row, (row & size) != 0 ? hn::Or(keys, mark) : hn::AndNot(mark, keys));
      }
      std::array<Key, lanes> stored;
      hn::StoreU(sums, Tag(), stored.data());
      for (Index lane = 0; lane < lanes; ++lane) inversions[lane] -= stored[lane];
    }
  }

  Key* work_;
  Index count_;
};

template <class Key>
void count_in_lanes(const Key* keys, const std::uint32_t* order, Index count, Key* work,
                    std::int64_t* inversions) {
  for (Index lane = 0; lane < inversion_lanes; lane += LaneSort<Key>::lanes)
    LaneSort<Key>(work, count).run(keys + lane, order, inversions + lane);
}

void count_short(const std::uint16_t* keys, const std::uint32_t* order, Index count, std::uint16_t* work,
                 std::int64_t* inversions) {
  count_in_lanes(keys, order, count, work, inversions);
}

void count_long(const std::uint32_t* keys, const std::uint32_t* order, Index count, std::uint32_t* work,
                std::int64_t* inversions) {
  count_in_lanes(keys, order, count, work, inversions);
}

}  // namespace semcortex::rsa::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace semcortex::rsa {

HWY_EXPORT(count_short);
HWY_EXPORT(count_long);

Inversions count_inversions(const std::uint16_t* keys, std::span<const std::uint32_t> order,
                            std::uint16_t* work) {
  Inversions inversions{};
  HWY_DYNAMIC_DISPATCH(count_short)(keys, order.data(), std::ssize(order), work, inversions.data());
  return inversions;
}

Inversions count_inversions(const std::uint32_t* keys, std::span<const std::uint32_t> order,
                            std::uint32_t* work) {
  Inversions inversions{};
  HWY_DYNAMIC_DISPATCH(count_long)(keys, order.data(), std::ssize(order), work, inversions.data());
  return inversions;
}

}  // namespace semcortex::rsa
#endif
