#include "report/chart_painter.hpp"

#include <fmt/format.h>

#include "semcortex/drawing/plot.hpp"

namespace semcortex::report {
namespace {

/// A region's pixels, with a margin so that each has four neighbours.
class RegionPixels {
 public:
  RegionPixels(const brain::Chart& chart, const brain::Chart::Region& region)
      : columns_(chart.voxels.cols()), state_((chart.voxels.rows() + 2) * (columns_ + 2)) {
    for (const std::int32_t pixel : region.pixels) state_.at(padded(pixel)) = unvisited;
  }

  [[nodiscard]] bool on_rim(std::int32_t pixel) const {
    return std::ranges::any_of(steps(), [&](Index step) { return state_[padded(pixel) + step] == 0; });
  }

  /// Columns and rows of the connected piece that holds the pixel, unless an earlier call gave them.
  std::vector<drawing::Point> take_piece(std::int32_t pixel) {
    std::vector<Index> queue;
    const auto visit = [&](Index place) {
      if (state_[place] == unvisited) state_[queue.emplace_back(place)] = visited;
    };
    visit(padded(pixel));
    std::vector<drawing::Point> piece;
    while (piece.size() < queue.size()) {
      const Index place = queue[piece.size()];
      const Index row = place / (columns_ + 2);
      piece.push_back({static_cast<double>(place % (columns_ + 2)), static_cast<double>(row)});
      for (const Index step : steps()) visit(place + step);
    }
    return piece;
  }

 private:
  static constexpr std::uint8_t unvisited = 1;
  static constexpr std::uint8_t visited = 2;

  [[nodiscard]] Index padded(Index pixel) const { return pixel + 2 * (pixel / columns_) + columns_ + 3; }
  [[nodiscard]] std::array<Index, 4> steps() const { return {1, -1, columns_ + 2, -columns_ - 2}; }

  Index columns_;
  std::vector<std::uint8_t> state_;
};

drawing::Point most_central(std::span<const drawing::Point> points) {
  Eigen::Array2d mean = Eigen::Array2d::Zero();
  for (const auto& [x, y] : points) mean += Eigen::Array2d(x, y) / static_cast<double>(points.size());
  return std::ranges::min(
      points, {}, [&](drawing::Point at) { return (Eigen::Array2d(at.x, at.y) - mean).square().sum(); });
}

drawing::Svg length_bar(double pixels_per_mm) {
  const double millimetres = drawing::linear_ticks({0, 110 / pixels_per_mm}, 3).back().value;
  drawing::Svg bar;
  bar.line({-millimetres * pixels_per_mm, 0}, {0, 0}, {.stroke = drawing::ink, .width = 2});
  bar.text({-millimetres * pixels_per_mm - 6, 0}, fmt::format("{:g} mm", millimetres),
           {.anchor = drawing::Anchor::end});
  return bar;
}

}  // namespace

std::string name_of(const brain::Chart& chart) {
  return std::array{"flat map", "cortical surface", "slices"}.at(static_cast<std::size_t>(chart.kind));
}

ChartPainter::ChartPainter(const brain::Chart& chart)
    : chart_(chart),
      zoom_(std::min({0.72, 864 / static_cast<double>(chart.voxels.cols()),
                      560 / static_cast<double>(chart.voxels.rows())})) {
  for (const brain::Chart::Region& region : chart.regions) add_region(region);
}

/// Its two largest pieces are named, as most regions have one in each hemisphere.
void ChartPainter::add_region(const brain::Chart::Region& region) {
  RegionPixels pixels(chart_, region);
  std::vector<std::vector<drawing::Point>> pieces;
  for (const std::int32_t pixel : region.pixels) {
    if (!pixels.on_rim(pixel)) continue;
    outline_.push_back(pixel);
    if (std::vector<drawing::Point> piece = pixels.take_piece(pixel); !piece.empty())
      pieces.push_back(std::move(piece));
  }
  std::ranges::stable_sort(pieces, std::greater(), &std::vector<drawing::Point>::size);
  for (std::size_t at = 0; at < std::min<std::size_t>(2, pieces.size()); ++at) {
    if (4 * pieces[at].size() < pieces[0].size()) break;
    const drawing::Point centre = most_central(pieces[at]);
    const std::string text = drawing::shortened(region.name, 11, 120);
    // A label is first tried to the right of its point, which then centres it on the piece.
    region_names_.push_back({{zoom_ * centre.x - drawing::text_width(text, 11) / 2 - 2, zoom_ * centre.y},
                             text,
                             0,
                             {.colour = drawing::white, .bold = true, .halo = drawing::ink}});
  }
}

Image ChartPainter::image_of(const drawing::VoxelColours& colours) const {
  const bool lit = chart_.kind == brain::Chart::Kind::surface;
  Image image({chart_.voxels.cols(), chart_.voxels.rows()}, drawing::white);
  for (Index at = 0; at < chart_.voxels.size(); ++at) {
    const std::int32_t voxel = chart_.voxels.data()[at];
    if (voxel == brain::Chart::background) continue;
    const std::uint8_t shade = chart_.shade.data()[at];
    const std::uint8_t bare = lit ? brain::Chart::gyrus : shade;
    Pixel& pixel = image.pixels[at] =
        voxel >= 0 && colours.at(voxel) ? *colours[voxel] : Pixel{bare, bare, bare};
    if (lit)
      for (std::uint8_t& level : pixel) level = static_cast<std::uint8_t>(level * (shade | 7) / 255);
  }
  // Two pixels wide, as the picture is shown reduced.
  for (const Index pixel : outline_)
    for (const Index at : {pixel, pixel + 1, pixel + chart_.voxels.cols()})
      if (at < chart_.voxels.size()) image.pixels[at] = drawing::white;
  return image;
}

drawing::Svg ChartPainter::figure(const drawing::VoxelColours& colours, const std::string& title) const {
  const drawing::Rect area{0, 0, zoom_ * static_cast<double>(chart_.voxels.cols()),
                           zoom_ * static_cast<double>(chart_.voxels.rows())};
  drawing::Svg svg;
  svg.image(area, image_of(colours), true, {{"class", "chart"}});
  for (const brain::Chart::Note& note : chart_.notes)
    svg.text({zoom_ * note.column, zoom_ * note.row - 9}, note.text, {.anchor = drawing::Anchor::middle});
  drawing::draw_labels(svg, region_names_, area);
  svg.text({0, svg.bounds().y - 12}, drawing::shortened(title, 13, 860), {.size = 12, .bold = true});
  if (chart_.pixel_mm > 0) svg.place(length_bar(zoom_ / chart_.pixel_mm), {area.width, area.height + 12});
  return svg;
}

drawing::Svg ChartPainter::figure(const VectorF& values, const drawing::ColourScale& scale,
                                  const std::string& title) const {
  drawing::VoxelColours colours;
  for (const float value : values)
    colours.push_back(std::isnan(value) ? std::nullopt : std::optional(scale(value)));
  drawing::Svg svg = figure(colours, title);
  svg.place_right(drawing::colour_bar(scale, 160), std::max(10.0, svg.bounds().bottom() / 2 - 80));
  return svg;
}

}  // namespace semcortex::report
