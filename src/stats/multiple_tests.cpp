#include "semcortex/stats/multiple_tests.hpp"

#include <hwy/contrib/sort/vqsort.h>

#include <algorithm>
#include <cmath>
#include <vector>

namespace semcortex::stats {

Vector fdr_q(std::span<const double> p) {
  std::vector<Index> tests = sequence(std::ssize(p));
  std::erase_if(tests, [&](Index test) { return std::isnan(p[test]); });
  std::sort(tests.begin(), tests.end(), [&](Index a, Index b) { return p[a] < p[b]; });
  Vector q = Vector::Constant(std::ssize(p), not_a_number);
  double smallest = 1;
  for (Index rank = std::ssize(tests); rank > 0; --rank) {
    const Index test = tests[rank - 1];
    smallest = std::min(smallest, p[test] * static_cast<double>(tests.size()) / static_cast<double>(rank));
    q[test] = smallest;
  }
  return q;
}

Vector count_at_least(std::span<const double> observed, std::span<const double> null) {
  std::vector<double> sorted(null.begin(), null.end());
  std::erase_if(sorted, [](double value) { return std::isnan(value); });
  hwy::Sorter()(sorted.data(), sorted.size(), hwy::SortAscending());
  return as_vector(observed).unaryExpr([&](double value) {
    if (std::isnan(value)) return value;
    return static_cast<double>(sorted.end() - std::lower_bound(sorted.begin(), sorted.end(), value));
  });
}

}  // namespace semcortex::stats
