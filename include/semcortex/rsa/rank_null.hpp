#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "semcortex/core/matrix.hpp"
#include "semcortex/rsa/shuffles.hpp"
#include "semcortex/rsa/value_sorter.hpp"

namespace semcortex::rsa {

/// The most conditions whose rank products fit 64 bits.
inline constexpr Index most_conditions = 2000;

/// RDMs as doubled, centred mid-ranks, one a row. These are integers, so their products are exact and a
/// shuffle that ties with the observed value is counted as such on every CPU.
class RankedRdms {
 public:
  /// Every row starts undefined. `kept` marks the pairs to use (all if empty); the others count as zero.
  RankedRdms(Index count, Index conditions, std::span<const std::uint8_t> kept = {});

  /// Ranks `rdm`, rounded to float32. The row stays undefined if it holds a NaN or is constant.
  void set(Index row, std::span<const double> rdm);

  [[nodiscard]] Index count() const { return ranks_.rows(); }
  [[nodiscard]] Index conditions() const { return conditions_; }
  [[nodiscard]] const MatrixOf<std::int32_t>& ranks() const { return ranks_; }

  /// The Euclidean length of a row; NaN if it is undefined.
  [[nodiscard]] double length(Index row) const { return lengths_[row]; }

 private:
  Index conditions_;
  std::vector<std::uint32_t> kept_pairs_;
  MatrixOf<std::int32_t> ranks_;
  std::vector<double> lengths_;
  ValueSorter sorter_;
};

/// Relabels one model by the shuffles in `range`, and correlates it with every brain.
/// Adds to `at_least[brain]` the number of shuffles that reach the observed rho, and raises
/// `null_max[shuffle - range.first]` to the largest rho of any brain. Undefined brains are left out.
/// It is fastest with hundreds of brains at a time, and its memory does not grow with the shuffles.
void tally_shuffles(const RankedRdms& brains, const RankedRdms& models, Index model, const Shuffles& shuffles,
                    Block range, std::span<std::int64_t> at_least, std::span<double> null_max);

}  // namespace semcortex::rsa
