#pragma once

#include <memory>
#include <optional>

#include "semcortex/core/random.hpp"
#include "semcortex/decoding/exact.hpp"

namespace semcortex::decoding {

/// A problem whose brain items are in a random order while it is searched, so that neither ties nor starting
/// points can leak the answer. The searches are in pieces that can be computed in any order.
class Decoder {
 public:
  /// In `pairings`, brain item i truly has label i. `number` tells a job's decoders apart.
  Decoder(std::span<const Pairing> pairings, std::uint64_t seed, Index number);

  [[nodiscard]] double true_score() const { return true_score_; }
  [[nodiscard]] double twin_labellings() const { return decoding::twin_labellings(problem_); }

  /// The best of some starts of tabu search: on the problem itself if `null` is 0, and otherwise on that
  /// null.
  Solution search(Index null, Block starts, Index steps);

  /// See ExactSearch::search.
  Solution prove(Index branch, double known_score);

 private:
  [[nodiscard]] Solution unscrambled(Solution solution) const;

  std::uint64_t seed_;
  Problem problem_;
  double true_score_;
  std::vector<Index> order_;
  Index last_null_ = 0;
  Problem null_;
  std::unique_ptr<ExactSearch> exact_;
};

}  // namespace semcortex::decoding
