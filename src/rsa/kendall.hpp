#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "semcortex/core/matrix.hpp"

namespace semcortex::rsa {

/// Kendall's tau of one series with many others, in O(n log n) each. A series is given as centred mid-ranks
/// of values that each count `weights` times.
class KendallCounter {
 public:
  KendallCounter(std::span<const float> ranks, const Vector& weights);

  /// With `allow_for_ties` tau-b, otherwise tau-a.
  double tau(std::span<const float> other_ranks, bool allow_for_ties);

 private:
  static constexpr int digit_bits = 4;
  static constexpr std::uint32_t digits = 1U << digit_bits;

  struct Entry {
    std::uint32_t key;
    std::uint32_t position;
    std::int32_t weight;
  };

  [[nodiscard]] std::uint32_t key_of(float rank) const { return static_cast<std::uint32_t>(rank + middle_); }
  [[nodiscard]] std::int64_t weight_below(std::uint32_t key) const;
  void insert(std::uint32_t key, std::int32_t weight);

  std::int64_t total_;
  float middle_;
  std::int64_t tied_ = 0;       // Ordered pairs of values with equal ranks.
  std::vector<Entry> entries_;  // By rank.
  // A tree with a level for each digit of a key. A node holds the weight below each of its children.
  std::vector<std::vector<std::int32_t>> levels_;
  std::vector<std::int32_t> at_key_;
};

}  // namespace semcortex::rsa
