#pragma once

#include "semcortex/rsa/rank_null.hpp"

namespace semcortex::rsa {

/// Shuffles in families of four, which cost little more than one. The conditions are put into random
/// quartets, once. A family is one random order and the three that follow from swapping two and two within
/// every quartet; the observed order heads the first family. Each shuffle is still uniform, and since the
/// swaps form a group the observed order is exchangeable with the shuffles, so the test keeps its level.
class ShuffleFamilies {
 public:
  /// Families of one, which are the independent shuffles themselves, unless `related` and it pays.
  /// The swaps ignore blocks, so shuffles within blocks must not be related.
  ShuffleFamilies(const Shuffles& heads, bool related, std::uint64_t seed);

  [[nodiscard]] Index size() const { return std::ssize(swaps_); }
  [[nodiscard]] const Shuffles& heads() const { return heads_; }

  /// A shuffle's place in the list of all the families' members.
  [[nodiscard]] Index member_of(Index shuffle) const { return size() == 1 ? shuffle : shuffle + 1; }

  void fill_head(Index family, std::span<Index> order) const;

  /// Member m of a family is its head's order at swap(m)[0], swap(m)[1], ...
  [[nodiscard]] std::span<const Index> swap(Index member) const { return swaps_[member]; }

 private:
  Shuffles heads_;
  std::vector<std::vector<Index>> swaps_;
};

/// As for independent shuffles.
void tally_shuffles(const RankedRdms& brains, const RankedRdms& models, Index model,
                    const ShuffleFamilies& families, Block range, std::span<std::int64_t> at_least,
                    std::span<double> null_max);

}  // namespace semcortex::rsa
