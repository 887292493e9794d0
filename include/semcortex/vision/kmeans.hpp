#pragma once

#include "semcortex/core/matrix.hpp"
#include "semcortex/vision/nearest.hpp"
#include "semcortex/vision/sample.hpp"

namespace semcortex::vision {

/// Sums of bytes over a sample of this size still fit 32 bits.
inline constexpr Index largest_sample = 16'000'000;

/// Each descriptor's nearest codeword.
struct Matches {
  std::span<const Word> words;
  std::span<const std::int32_t> squared_distances;

  [[nodiscard]] double mean_squared_distance() const;
};

/// k-means in integers, so that the codebook does not depend on how the work is shared out.
/// An iteration is `match` over blocks that cover the sample, `move` over the codebook's parts, and `adopt`.
class KMeans {
 public:
  /// Starts from `words` of the sample's descriptors, drawn at random. The sample must outlive this object.
  KMeans(const Sample& sample, Index words, Random random);

  void match(Block block, std::span<Word> words, std::span<std::int32_t> squared_distances) const;

  /// Moves each codeword of a part towards the mean of its descriptors: onto it in the `last` iteration, and
  /// otherwise beyond it, which about halves the iterations needed. Unused codewords go to the worst matched
  /// descriptors. See NearestWords for the parts.
  void move(Index part, const Matches& matches, bool last, std::span<Descriptor> moved,
            std::span<std::uint8_t> prepared) const;

  void adopt(const Matches& matches, Descriptors moved, std::span<const std::uint8_t> prepared);

  [[nodiscard]] const NearestWords& nearest() const { return nearest_; }

 private:
  const Sample* sample_;
  NearestWords nearest_;
  std::vector<Word> words_;  ///< of the iteration before
};

/// Rounds a table of codewords x 384 to bytes. Throws InputError unless it is on the scale of descriptors.
Codebook codebook_from(ConstMatrixRef table);

}  // namespace semcortex::vision
