#pragma once

#include "semcortex/core/matrix.hpp"
#include "semcortex/vision/nearest.hpp"
#include "semcortex/vision/sample.hpp"

namespace semcortex::vision {

/// Sums of bytes over a sample of this size still fit 32 bits.
inline constexpr Index largest_sample = 16'000'000;

/// k-means in integers, so that the codebook does not depend on how the matching is shared out.
/// Alternate `match`, over blocks that cover the sample, with `update`.
class KMeans {
 public:
  /// Starts from `words` of the sample's descriptors, drawn at random. The sample must outlive this object.
  KMeans(const Sample& sample, Index words, Random random);

  void match(Block block, std::span<Word> words, std::span<std::int32_t> squared_distances) const;

  /// Moves each codeword towards the mean of its descriptors: onto it in the `last` update, and otherwise
  /// beyond it, which about halves the iterations needed. Unused codewords go to the worst matched
  /// descriptors. Returns the mean squared distance before the move.
  double update(std::span<const Word> words, std::span<const std::int32_t> squared_distances, bool last);

  [[nodiscard]] const NearestWords& nearest() const { return nearest_; }

 private:
  void reassign(std::span<const Word> words);

  const Sample* sample_;
  NearestWords nearest_;
  std::vector<Word> words_;
  std::vector<Index> counts_;
  std::vector<std::array<std::uint32_t, descriptor_length>> sums_;
};

/// Rounds a table of codewords x 384 to bytes. Throws InputError unless it is on the scale of descriptors.
Codebook codebook_from(ConstMatrixRef table);

}  // namespace semcortex::vision
