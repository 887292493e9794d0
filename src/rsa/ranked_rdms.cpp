#include <cmath>

#include "semcortex/core/error.hpp"
#include "semcortex/rsa/pairs.hpp"
#include "semcortex/rsa/rank_null.hpp"

namespace semcortex::rsa {

RankedRdms::RankedRdms(Index count, Index conditions, std::span<const std::uint8_t> kept)
    : conditions_(conditions),
      kept_pairs_(sequence<std::uint32_t>(pair_count(conditions))),
      ranks_(MatrixOf<std::int32_t>::Zero(count, pair_count(conditions))),
      lengths_(count, not_a_number) {
  ensure(conditions <= most_conditions, "no more conditions than the limit");
  if (!kept.empty()) std::erase_if(kept_pairs_, [&](std::uint32_t pair) { return kept[pair] == 0; });
}

void RankedRdms::set(Index row, std::span<const double> rdm) {
  const std::span<std::int32_t> ranks = row_of(ranks_, row);
  const std::span<const ValueSorter::Entry> sorted = sorter_.sorted(rdm, kept_pairs_);
  lengths_[row] = not_a_number;
  if (sorted.empty()) return std::fill(ranks.begin(), ranks.end(), 0);

  const Index pairs = std::ssize(sorted);
  Index square = 0;
  for (Index first = 0, end = 1; first < pairs; first = end++) {
    while (end < pairs && sorted[end].value == sorted[first].value) ++end;
    const Index rank = first + end - pairs;
    for (Index i = first; i < end; ++i) ranks[sorted[i].place] = static_cast<std::int32_t>(rank);
    square += (end - first) * rank * rank;
  }
  if (square > 0) lengths_[row] = std::sqrt(static_cast<double>(square));
}

}  // namespace semcortex::rsa
