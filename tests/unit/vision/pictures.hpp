#pragma once

#include "semcortex/core/random.hpp"
#include "semcortex/vision/sift.hpp"

namespace semcortex::vision {

/// Coloured rectangles with a little noise.
inline Image collage(ImageSize size, std::uint64_t seed) {
  Random random(seed, "collage");
  Image image(size);
  for (int piece = 0; piece < 60; ++piece) {
    const Index left = random.below(size.width);
    const Index top = random.below(size.height);
    const std::array colour{random.below(240), random.below(240), random.below(240)};
    for (Index y = top; y < std::min(size.height, top + 25); ++y)
      for (Index x = left; x < std::min(size.width, left + 18); ++x)
        for (int channel = 0; channel < 3; ++channel)
          image.at(x, y)[channel] = colour[channel] + random.below(16);
  }
  return image;
}

inline Patches all_patches(const Image& image, const Part& part = {}) {
  return dense_sift(image, part, 0, SiteGrid(image.size).count());
}

inline Descriptor filled_with(int value) {
  Descriptor descriptor;
  descriptor.fill(value);
  return descriptor;
}

}  // namespace semcortex::vision
