#pragma once

#include "semcortex/rsa/shuffle_families.hpp"

namespace semcortex::rsa {

/// The pairs of conditions, grouped by how a family's swaps move them among each other. Within a group the
/// swaps act as a convolution, so after a Hadamard transform of both sides the whole family needs one product
/// for each pair. `combine_families` transforms the sums back.
class PairOrbits {
 public:
  explicit PairOrbits(const ShuffleFamilies& families);

  /// Groups, padded to a whole number of the kernel's steps.
  [[nodiscard]] Index length() const { return length_; }

  /// How many more places there are than pairs: a pair that a swap leaves alone stands twice in its group.
  [[nodiscard]] Index repeats() const { return std::ssize(repeated_); }

  /// Writes `length` values for each member, `stride` apart. `ranks` has a zero after its pairs, for the
  /// padding. One side of a product drops the repeats.
  void transform(const std::int16_t* ranks, bool drop_repeats, std::int16_t* out, Index stride) const;

  /// The steps that sums can usually take in 32 bits: as if each value were as large as a rank can be,
  /// times the root of the number of members.
  [[nodiscard]] Index usual_stretch() const { return usual_stretch_; }

  /// The greatest Euclidean length of any such stretch of one member's values.
  [[nodiscard]] double longest_stretch(const std::int16_t* values) const;

 private:
  Index members_;
  Index length_;
  Index usual_stretch_;
  std::vector<std::int32_t> pairs_;  // Members x length.
  std::vector<Index> repeated_;
};

}  // namespace semcortex::rsa
