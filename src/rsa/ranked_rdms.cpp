#include <hwy/contrib/sort/vqsort.h>

#include <bit>
#include <cmath>

#include "semcortex/core/error.hpp"
#include "semcortex/rsa/pairs.hpp"
#include "semcortex/rsa/rank_null.hpp"

namespace semcortex::rsa {
namespace {

/// An integer that sorts as the float does.
std::uint64_t ordered_bits(float value) {
  const auto bits = std::bit_cast<std::uint32_t>(value + 0.0F);  // Adding makes -0 into 0.
  return (bits >> 31) != 0 ? ~bits : bits | 0x80000000U;
}

void sort_keys(std::vector<std::uint64_t>& keys) {
  static const hwy::Sorter sorter;
  sorter(keys.data(), keys.size(), hwy::SortAscending());
}

}  // namespace

RankedRdms::RankedRdms(Index count, Index conditions, std::span<const std::uint8_t> kept)
    : conditions_(conditions),
      kept_pairs_(sequence<std::uint32_t>(pair_count(conditions))),
      ranks_(MatrixOf<std::int32_t>::Zero(count, pair_count(conditions))),
      lengths_(count, not_a_number) {
  ensure(conditions <= most_conditions, "no more conditions than the limit");
  if (!kept.empty()) std::erase_if(kept_pairs_, [&](std::uint32_t pair) { return kept[pair] == 0; });
  keys_.resize(kept_pairs_.size());
}

void RankedRdms::set(Index row, std::span<const double> rdm) {
  const Index pairs = std::ssize(keys_);
  const std::span<std::int32_t> ranks = row_of(ranks_, row);
  bool defined = true;
  for (Index i = 0; i < pairs; ++i) {
    const double value = rdm[kept_pairs_[i]];
    defined &= !std::isnan(value);
    keys_[i] = ordered_bits(static_cast<float>(value)) << 32 | kept_pairs_[i];
  }
  lengths_[row] = not_a_number;
  if (!defined) return std::fill(ranks.begin(), ranks.end(), 0);

  sort_keys(keys_);
  Index square = 0;
  for (Index first = 0, end = 1; first < pairs; first = end++) {
    while (end < pairs && keys_[end] >> 32 == keys_[first] >> 32) ++end;
    const Index rank = first + end - pairs;
    for (Index i = first; i < end; ++i)
      ranks[static_cast<std::uint32_t>(keys_[i])] = static_cast<std::int32_t>(rank);
    square += (end - first) * rank * rank;
  }
  if (square > 0) lengths_[row] = std::sqrt(static_cast<double>(square));
}

}  // namespace semcortex::rsa
