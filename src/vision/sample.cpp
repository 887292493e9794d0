#include "semcortex/vision/sample.hpp"

#include <algorithm>

namespace semcortex::vision {

SamplePlan::SamplePlan(Index wanted, Index image_count, Index most_sites)
    : all_images(image_count),
      images(std::min(wanted, image_count)),
      slots_each(std::min(divide_up(wanted, image_count), most_sites)) {}

Index draw_descriptors(const Image& image, const Part& part, Index turn, Random random,
                       std::span<Descriptor> slots) {
  constexpr Index ample_per_slot = 10;
  Index seen = 0;
  const auto offer = [&](const Patches& patches) {
    for (const Descriptor& descriptor : patches.descriptors) {
      const Index slot = seen < std::ssize(slots) ? seen : random.below(seen + 1);
      if (slot < std::ssize(slots)) slots[slot] = descriptor;
      ++seen;
    }
  };
  const auto scales = SiteGrid(image.size).scales();
  for (std::size_t tried = 0; tried < scales.size() && seen < ample_per_slot * std::ssize(slots); ++tried) {
    const Scale& scale = scales[(turn + tried) % scales.size()];
    stream_dense_sift(image, part, scale.first, scale.end(), offer);
  }
  return std::min(seen, std::ssize(slots));
}

Sample::Sample(Descriptors slots, std::span<const std::uint8_t> marks) : slots_(slots) {
  filled_.reserve(slots.size());
  for (std::int32_t slot = 0; slot < std::ssize(slots); ++slot)
    if (marks[slot] != 0) filled_.push_back(slot);
}

std::vector<Descriptor> Sample::gather(Block block) const {
  std::vector<Descriptor> descriptors;
  descriptors.reserve(block.count);
  for (Index number = block.first; number < block.end(); ++number) descriptors.push_back((*this)[number]);
  return descriptors;
}

}  // namespace semcortex::vision
