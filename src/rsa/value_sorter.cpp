#include "semcortex/rsa/value_sorter.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "semcortex/core/matrix.hpp"

namespace semcortex::rsa {
namespace {

constexpr std::uint32_t most_left_to_insertion = 24;

void insertion_sort(std::span<ValueSorter::Entry> entries) {
  for (std::size_t next = 1; next < entries.size(); ++next) {
    if (entries[next - 1].value <= entries[next].value) continue;
    const ValueSorter::Entry entry = entries[next];
    std::size_t place = next;
    for (; place > 0 && entries[place - 1].value > entry.value; --place) entries[place] = entries[place - 1];
    entries[place] = entry;
  }
}

}  // namespace

std::span<const ValueSorter::Entry> ValueSorter::sorted(std::span<const double> values,
                                                        std::span<const std::uint32_t> places) {
  values_.resize(places.size());
  int missing = 0;
  for (std::size_t i = 0; i < places.size(); ++i) values_[i] = static_cast<float>(values[places[i]]);
  for (const float value : values_) missing |= static_cast<int>(std::isnan(value));
  if (missing != 0 || places.empty()) return {};
  if (deal(places)) sort_crowded_buckets();
  insertion_sort(entries_);
  return entries_;
}

/// Returns whether a bucket is crowded.
bool ValueSorter::deal(std::span<const std::uint32_t> places) {
  const std::size_t count = places.size();
  const Eigen::Map<const Eigen::ArrayXf> values(values_.data(), std::ssize(values_));
  const float lowest = values.minCoeff();
  // More buckets leave less to insertion, but only for as long as they stay in the cache.
  ends_.assign(count < 8192 ? 4 * count : count, 0);
  const auto last = static_cast<float>(ends_.size() - 1);
  const float scale = last / (values.maxCoeff() - lowest);
  buckets_.resize(count);
  for (std::size_t i = 0; i < count; ++i)  // The order of min's arguments sends a NaN to the last bucket.
    buckets_[i] = static_cast<std::int32_t>(std::min(last, (values_[i] - lowest) * scale));
  for (const std::int32_t bucket : buckets_) ++ends_[bucket];
  std::uint32_t before = 0;
  std::uint32_t most = 0;
  for (const std::uint32_t size : ends_) most = std::max(most, size);
#pragma GCC unroll 4
  for (std::uint32_t& place : ends_) {
    const std::uint32_t size = std::exchange(place, before);
    before += size;
  }
  entries_.resize(count);
  for (std::size_t i = 0; i < count; ++i) entries_[ends_[buckets_[i]]++] = {values_[i], places[i]};
  return most > most_left_to_insertion;
}

void ValueSorter::sort_crowded_buckets() {
  std::uint32_t first = 0;
  for (const std::uint32_t end : ends_) {
    const std::span bucket = std::span(entries_).subspan(first, end - first);
    if (bucket.size() > most_left_to_insertion && !std::ranges::is_sorted(bucket, {}, &Entry::value))
      std::ranges::sort(bucket, {}, &Entry::value);
    first = end;
  }
}

}  // namespace semcortex::rsa
