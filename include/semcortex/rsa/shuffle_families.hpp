#pragma once

#include <memory>

#include "semcortex/rsa/pairs.hpp"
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

/// A brain a row, in whatever form its test needs, so that rows can be stored and shuffled later.
using PackedMatrix = MatrixOf<std::uint8_t>;
using PackedRows = const Eigen::Ref<const PackedMatrix>&;

class PairOrbits;
class ShuffledModels;

/// The exact null of Spearman's rho with several models. Its rows are the same on every CPU.
class RankNull {
 public:
  /// Where one model's shuffles go. `at_least` and `null_max` are as for tally_shuffles.
  struct Sink {
    Index model;
    std::span<std::int64_t> at_least;
    std::span<double> null_max;
    float* rho = nullptr;  ///< If set, gets shuffles x brains.
    Index rho_stride = 0;
  };

  static constexpr bool fits_16_bits(Index conditions) { return pair_count(conditions) < 1 << 15; }

  /// It works on about `room` bytes of shuffled models at a time, and keeps the last for the next brains.
  RankNull(RankedRdms models, ShuffleFamilies families, Index room);

  [[nodiscard]] const RankedRdms& models() const { return models_; }
  [[nodiscard]] Index row_bytes() const;

  void pack(const RankedRdms& brains, Index brain, std::span<std::uint8_t> row) const;
  [[nodiscard]] double rho(std::span<const std::uint8_t> row, Index model) const;
  void tally(PackedRows brains, Block range, std::span<const Sink> sinks) const;

 private:
  RankedRdms models_;
  ShuffleFamilies families_;
  std::shared_ptr<const PairOrbits> orbits_;  // These two only if the ranks fit 16 bits.
  std::shared_ptr<ShuffledModels> shuffled_;
};

/// As for independent shuffles.
void tally_shuffles(const RankedRdms& brains, const RankedRdms& models, Index model,
                    const ShuffleFamilies& families, Block range, std::span<std::int64_t> at_least,
                    std::span<double> null_max);

}  // namespace semcortex::rsa
