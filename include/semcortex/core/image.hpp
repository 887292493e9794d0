#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "semcortex/core/index.hpp"

namespace semcortex {

/// Red, green and blue.
using Pixel = std::array<std::uint8_t, 3>;

struct ImageSize {
  Index width = 0;
  Index height = 0;

  friend bool operator==(const ImageSize&, const ImageSize&) = default;
};

/// A picture, stored by rows from its top left corner.
struct Image {
  ImageSize size;
  std::vector<Pixel> pixels;

  explicit Image(ImageSize extent = {}, Pixel fill = {})
      : size(extent), pixels(extent.width * extent.height, fill) {}

  Pixel& at(Index x, Index y) { return pixels[y * size.width + x]; }
  [[nodiscard]] const Pixel& at(Index x, Index y) const { return pixels[y * size.width + x]; }
};

/// A rectangle in fractions of a picture's width and height, so that it survives resizing.
struct Box {
  double left = 0;
  double top = 0;
  double right = 0;
  double bottom = 0;
};

}  // namespace semcortex
