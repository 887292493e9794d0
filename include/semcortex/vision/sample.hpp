#pragma once

#include "semcortex/core/random.hpp"
#include "semcortex/vision/sift.hpp"

namespace semcortex::vision {

/// How a training sample of bounded size is spread evenly over the pictures.
struct SamplePlan {
  SamplePlan(Index wanted, Index image_count, Index most_sites);

  Index all_images;
  Index images;  ///< that are drawn from
  Index slots_each;

  [[nodiscard]] Index slots() const { return images * slots_each; }
  [[nodiscard]] Index image(Index drawn) const { return drawn * all_images / images; }
};

/// Fills `slots` with a uniform draw of the picture's descriptors, and returns how many: it may have too few.
/// Scales are described only until there is ample choice, and successive `turn`s start at successive scales.
Index draw_descriptors(const Image& image, const Part& part, Index turn, Random random,
                       std::span<Descriptor> slots);

/// A view of the slots that were filled.
class Sample {
 public:
  /// `marks` is not zero for those, which spares every rank a pass over all the descriptors.
  Sample(Descriptors slots, std::span<const std::uint8_t> marks);

  [[nodiscard]] Index size() const { return std::ssize(filled_); }
  const Descriptor& operator[](Index number) const { return slots_[filled_[number]]; }
  [[nodiscard]] std::vector<Descriptor> gather(Block block) const;

 private:
  Descriptors slots_;
  std::vector<std::int32_t> filled_;
};

}  // namespace semcortex::vision
