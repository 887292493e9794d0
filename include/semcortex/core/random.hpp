#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "semcortex/core/index.hpp"

namespace semcortex {

/// A stream of draws fixed by seed, purpose and item, so that it is the same on whichever rank needs it.
/// The standard library's distributions are avoided because they differ between implementations.
class Random {
 public:
  Random(std::uint64_t seed, std::string_view purpose, Index item = 0);

  /// SplitMix64.
  std::uint64_t bits() {
    std::uint64_t mixed = state_ += 0x9e3779b97f4a7c15;
    mixed = (mixed ^ (mixed >> 30)) * 0xbf58476d1ce4e5b9;
    mixed = (mixed ^ (mixed >> 27)) * 0x94d049bb133111eb;
    return mixed ^ (mixed >> 31);
  }

  /// Uniform on 0 .. bound - 1, with a bias under bound / 2^64.
  Index below(Index bound) { return static_cast<Index>((static_cast<__uint128_t>(bits()) * bound) >> 64); }

  /// Uniform on [0, 1).
  double uniform() { return static_cast<double>(bits() >> 11) * 0x1p-53; }

  double normal();

  template <class T>
  void shuffle(std::span<T> values) {
    for (Index last = std::ssize(values) - 1; last > 0; --last)
      std::swap(values[last], values[below(last + 1)]);
  }

  std::vector<Index> permutation(Index count);

 private:
  std::uint64_t state_;
  std::optional<double> spare_normal_;
};

}  // namespace semcortex
