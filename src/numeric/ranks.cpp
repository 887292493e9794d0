#include "semcortex/numeric/ranks.hpp"

#include <algorithm>
#include <utility>
#include <vector>

namespace semcortex::numeric {

Vector mid_ranks(std::span<const double> values, double tolerance) {
  const Index count = std::ssize(values);
  std::vector<std::pair<double, Index>> sorted(count);
  for (Index i = 0; i < count; ++i) sorted[i] = {values[i], i};
  std::sort(sorted.begin(), sorted.end());
  Vector ranks(count);
  for (Index first = 0, end = 1; first < count; first = end++) {
    while (end < count && sorted[end].first <= sorted[end - 1].first + tolerance) ++end;
    for (Index i = first; i < end; ++i) ranks[sorted[i].second] = static_cast<double>(first + end + 1) / 2;
  }
  return ranks;
}

}  // namespace semcortex::numeric
