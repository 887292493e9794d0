#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <numeric>
#include <vector>

namespace semcortex {

using Index = std::int64_t;

/// The sizes of an array's axes, slowest first.
using Shape = std::vector<Index>;

inline Index element_count(const Shape& shape) {
  return std::accumulate(shape.begin(), shape.end(), Index{1}, std::multiplies<>());
}

constexpr Index divide_up(Index value, Index divisor) { return (value + divisor - 1) / divisor; }
constexpr Index round_up(Index value, Index multiple) { return divide_up(value, multiple) * multiple; }

/// 0, 1, ..., count - 1.
template <class T = Index>
std::vector<T> sequence(Index count) {
  std::vector<T> values(count);
  std::iota(values.begin(), values.end(), T{0});
  return values;
}

/// A run of consecutive items, and its number among the runs that cover a job.
struct Block {
  Index index = 0;
  Index first = 0;
  Index count = 0;

  [[nodiscard]] constexpr Index end() const { return first + count; }
};

constexpr Block block_at(Index index, Index block_size, Index items) {
  return {index, index * block_size, std::min(block_size, items - index * block_size)};
}

}  // namespace semcortex
