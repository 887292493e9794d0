#include "semcortex/stats/matches.hpp"

#include <algorithm>
#include <boost/multiprecision/cpp_int.hpp>
#include <cmath>
#include <vector>

namespace semcortex::stats {
namespace {

// Inclusion and exclusion cancels hundreds of digits, so the counts are whole numbers of any length.
using Count =
    boost::multiprecision::number<boost::multiprecision::cpp_int_backend<>, boost::multiprecision::et_off>;

std::vector<Count> convolved(const std::vector<Count>& left, const std::vector<Count>& right) {
  std::vector<Count> result(left.size() + right.size() - 1);
  for (std::size_t i = 0; i < left.size(); ++i)
    for (std::size_t j = 0; j < right.size(); ++j) result[i + j] += left[i] * right[j];
  return result;
}

/// Element k: in how many ways k items can be given places in their own classes.
std::vector<Count> rook_numbers(std::span<const Index> class_sizes) {
  std::vector<Count> rooks{1};
  for (const Index size : class_sizes) {
    std::vector<Count> within{1};
    for (Index k = 0; k < size; ++k) within.push_back(within.back() * (size - k) * (size - k) / (k + 1));
    rooks = convolved(rooks, within);
  }
  return rooks;
}

double ratio_of_counts(const Count& part, const Count& whole) {
  if (part == 0) return 0;
  const unsigned shift = 62 + msb(whole) - msb(part);
  return std::ldexp(static_cast<double>(static_cast<std::uint64_t>((part << shift) / whole)),
                    -static_cast<int>(shift));
}

}  // namespace

double chance_of_matches(std::span<const Index> class_sizes, Index matches) {
  std::vector<Count> counts = rook_numbers(class_sizes);
  const Index size = std::ssize(counts) - 1;
  Count orders = 1;
  for (Index rest = 1; rest <= size; ++rest) counts[size - rest] *= orders *= rest;
  // Putting x - 1 for x turns the polynomial of "these k match" into that of "exactly k match".
  for (Index first = 0; first < size; ++first)
    for (Index k = size - 1; k >= first; --k) counts[k] -= counts[k + 1];
  return ratio_of_counts(std::accumulate(counts.begin() + matches, counts.end(), Count(0)), orders);
}

}  // namespace semcortex::stats
