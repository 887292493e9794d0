#pragma once

#include <array>
#include <vector>

#include "semcortex/core/image.hpp"

namespace semcortex::vision {

inline constexpr Index site_step = 5;
inline constexpr std::array<Index, 4> bin_sizes{4, 6, 8, 10};

/// Every scale has its first centre here, in x and in y.
inline constexpr Index first_centre = 3 * bin_sizes.back() / 2;

/// The centre pixel of a patch of 4 x 4 bins.
struct Site {
  Index x = 0;
  Index y = 0;
  Index bin_size = 0;
};

/// The sites of one bin size, numbered by rows from `first`.
struct Scale {
  Index bin_size = 0;
  Index columns = 0;
  Index rows = 0;
  Index first = 0;

  [[nodiscard]] Index end() const { return first + columns * rows; }
  [[nodiscard]] Site at(Index number) const {
    return {first_centre + (number - first) % columns * site_step,
            first_centre + (number - first) / columns * site_step, bin_size};
  }
};

/// Where a picture of a given size has descriptors.
class SiteGrid {
 public:
  explicit SiteGrid(ImageSize size);

  [[nodiscard]] ImageSize size() const { return size_; }
  [[nodiscard]] Index count() const { return scales_.back().end(); }
  [[nodiscard]] const auto& scales() const { return scales_; }
  [[nodiscard]] Site at(Index number) const;

 private:
  ImageSize size_;
  std::array<Scale, bin_sizes.size()> scales_;
};

/// The sites to keep: those centred in any of the boxes (an object), or in none (its context).
/// The default keeps all.
struct Part {
  std::vector<Box> boxes;
  bool inside = false;

  [[nodiscard]] bool keeps(Site site, ImageSize size) const;
};

inline constexpr Index region_count = 8;
inline constexpr std::array<const char*, region_count> region_names{
    "top_left", "top_right",   "bottom_left", "bottom_right",
    "top_band", "middle_band", "bottom_band", "whole"};

/// The quadrant, the horizontal band and the whole picture.
std::array<Index, 3> regions_of(Site site, ImageSize size);

}  // namespace semcortex::vision
