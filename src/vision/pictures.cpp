#include "semcortex/vision/pictures.hpp"

#include <algorithm>

namespace semcortex::vision {
namespace {

/// Calls use(source pixel, weight) for the pixels under one pixel of a shorter line. Weights add up to
/// `from`.
void for_each_overlap(Index pixel, Index from, Index to, const auto& use) {
  const Index start = pixel * from;
  const Index end = start + from;
  for (Index source = start / to; source * to < end; ++source)
    use(source, std::min(end, (source + 1) * to) - std::max(start, source * to));
}

void shrink_row(const Image& image, Index y, Image& small) {
  std::vector<std::array<std::uint32_t, 3>> columns(image.size.width);
  for_each_overlap(y, image.size.height, small.size.height, [&](Index row, Index weight) {
    for (Index x = 0; x < image.size.width; ++x)
      for (int channel = 0; channel < 3; ++channel) columns[x][channel] += weight * image.at(x, row)[channel];
  });
  const Index area = std::ssize(image.pixels);
  for (Index x = 0; x < small.size.width; ++x) {
    std::array<Index, 3> sum{};
    for_each_overlap(x, image.size.width, small.size.width, [&](Index column, Index weight) {
      for (int channel = 0; channel < 3; ++channel) sum[channel] += weight * columns[column][channel];
    });
    std::ranges::transform(sum, small.at(x, y).begin(),
                           [&](Index value) { return (value + area / 2) / area; });
  }
}

Pixel grey_of(Pixel pixel) {
  const auto grey = static_cast<std::uint8_t>((30 * pixel[0] + 59 * pixel[1] + 11 * pixel[2]) / 100);
  return {grey, grey, grey};
}

void tint_patch(const Image& grey, Site site, Pixel colour, Image& out) {
  const Index reach = 2 * site.bin_size;
  for (Index y = std::max<Index>(0, site.y - reach); y < std::min(out.size.height, site.y + reach); ++y)
    for (Index x = std::max<Index>(0, site.x - reach); x < std::min(out.size.width, site.x + reach); ++x)
      std::ranges::transform(grey.at(x, y), colour, out.at(x, y).begin(),
                             [](int a, int b) { return (a + b) / 2; });
}

}  // namespace

ImageSize size_within(ImageSize size, Index longest) {
  const Index longer = std::max(size.width, size.height);
  if (longer <= longest) return size;
  const auto scaled = [&](Index side) { return std::max<Index>(1, (side * longest + longer / 2) / longer); };
  return {scaled(size.width), scaled(size.height)};
}

Image shrunk(Image image, Index longest) {
  const ImageSize size = size_within(image.size, longest);
  if (size == image.size) return image;
  Image small(size);
  for (Index y = 0; y < size.height; ++y) shrink_row(image, y, small);
  return small;
}

Image thumbnail(Image image, Index side) {
  const Image small = shrunk(std::move(image), side);
  Image square({side, side}, {255, 255, 255});
  for (Index y = 0; y < small.size.height; ++y)
    std::copy_n(&small.at(0, y), small.size.width,
                &square.at((side - small.size.width) / 2, (side - small.size.height) / 2 + y));
  return square;
}

Image backprojection(Image image, std::span<const Word> site_words, std::span<const Index> shown) {
  std::ranges::transform(image.pixels, image.pixels.begin(), grey_of);
  const SiteGrid grid(image.size);
  Image tinted = image;
  for (Index feature = std::ssize(shown) - 1; feature >= 0; --feature)
    for (Index site = 0; site < std::ssize(site_words); ++site)
      if (site_words[site] == shown[feature])
        tint_patch(image, grid.at(site), feature_tints.at(feature).colour, tinted);
  return tinted;
}

}  // namespace semcortex::vision
