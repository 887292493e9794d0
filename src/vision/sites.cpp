#include "semcortex/vision/sites.hpp"

#include <algorithm>

namespace semcortex::vision {
namespace {

Index sites_along(Index pixels, Index bin_size) {
  const Index room = pixels - 1 - first_centre - 3 * bin_size / 2;
  return room < 0 ? 0 : room / site_step + 1;
}

double fraction_of(Index pixel, Index pixels) {
  return (static_cast<double>(pixel) + 0.5) / static_cast<double>(pixels);
}

}  // namespace

SiteGrid::SiteGrid(ImageSize size) : size_(size) {
  Index first = 0;
  for (std::size_t scale = 0; scale < bin_sizes.size(); ++scale) {
    const Index bin_size = bin_sizes[scale];
    scales_[scale] = {bin_size, sites_along(size.width, bin_size), sites_along(size.height, bin_size), first};
    first = scales_[scale].end();
  }
}

Site SiteGrid::at(Index number) const {
  return std::ranges::find_if(scales_, [&](const Scale& scale) { return number < scale.end(); })->at(number);
}

bool Part::keeps(Site site, ImageSize size) const {
  return inside == std::ranges::any_of(boxes, [&](const Box& box) {
           const double x = fraction_of(site.x, size.width);
           const double y = fraction_of(site.y, size.height);
           return box.left <= x && x < box.right && box.top <= y && y < box.bottom;
         });
}

std::array<Index, 3> regions_of(Site site, ImageSize size) {
  return {2 * (2 * site.y / size.height) + 2 * site.x / size.width, 4 + 3 * site.y / size.height, 7};
}

}  // namespace semcortex::vision
