#pragma once

#include "semcortex/vision/nearest.hpp"

namespace semcortex::vision {

/// The size with the same shape whose longer side is at most `longest`.
ImageSize size_within(ImageSize size, Index longest);

/// Shrinks to size_within, by averaging over areas.
Image shrunk(Image image, Index longest);

/// Shrunk to fit a white square, and centred on it.
Image thumbnail(Image image, Index side);

struct Tint {
  const char* name;
  Pixel colour;
};

inline constexpr std::array<Tint, 6> feature_tints{{{"yellow", {255, 221, 0}},
                                                    {"green", {0, 190, 80}},
                                                    {"magenta", {230, 0, 160}},
                                                    {"blue", {0, 110, 255}},
                                                    {"orange", {255, 110, 0}},
                                                    {"cyan", {0, 220, 230}}}};

/// The picture in grey, with the pixels of every patch whose word is shown[i] in feature_tints[i].
/// Where patches overlap, the earlier feature is on top.
Image backprojection(Image image, std::span<const Word> site_words, std::span<const Index> shown);

}  // namespace semcortex::vision
