#pragma once

#include <memory>

#include "semcortex/decoding/problem.hpp"

namespace semcortex::decoding {

inline constexpr Index most_exact_items = 20;

/// Proves the optimum by branch and bound. The tree is cut into branches that can be searched in any order.
class ExactSearch {
 public:
  /// A branch stops counting tied optima here, so that a very symmetric problem still ends.
  static constexpr Index most_ties = 10'000;

  explicit ExactSearch(const Problem& problem);
  ExactSearch(const ExactSearch&) = delete;
  ExactSearch& operator=(const ExactSearch&) = delete;
  ~ExactSearch();

  static Index branch_count(Index size) { return size * (size - 1); }

  /// The best labelling in a branch among those that reach `known_score` (the higher, the quicker), or no
  /// labelling. `times_found` counts the tied optima, taking those that differ only by twins as one.
  Solution search(Index branch, double known_score);

 private:
  class Tree;
  std::unique_ptr<Tree> tree_;
};

}  // namespace semcortex::decoding
