#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "semcortex/core/index.hpp"

namespace semcortex::rsa {

/// The relabellings of a permutation test, each one a function of its number alone. When no more than
/// `wanted` exist, they are all listed, the identity first; otherwise `wanted` are drawn at random.
class Shuffles {
 public:
  /// With `blocks` (a number for each condition), a condition moves only within its block.
  Shuffles(Index conditions, Index wanted, std::uint64_t seed, std::span<const Index> blocks = {});

  [[nodiscard]] Index conditions() const { return conditions_; }
  [[nodiscard]] Index count() const { return count_; }
  [[nodiscard]] bool exhaustive() const { return exhaustive_; }

  /// Fills `order`, for use with `relabelled`.
  void fill(Index shuffle, std::span<Index> order) const;

 private:
  Index conditions_;
  std::uint64_t seed_;
  std::vector<std::vector<Index>> blocks_;
  Index count_;
  bool exhaustive_ = false;
};

/// The sign flips of a test over subjects, listed or drawn as Shuffles are.
class SignFlips {
 public:
  SignFlips(Index subjects, Index wanted, std::uint64_t seed);

  [[nodiscard]] Index count() const { return count_; }
  [[nodiscard]] bool exhaustive() const { return exhaustive_; }

  /// Fills `signs` with 1 or -1 for each subject.
  void fill(Index flip, std::span<double> signs) const;

 private:
  std::uint64_t seed_;
  bool exhaustive_;
  Index count_;
};

}  // namespace semcortex::rsa
