#include "semcortex/drawing/plot.hpp"

#include <cmath>

namespace semcortex::drawing {
namespace {

constexpr double tick_length = 4;
constexpr double cap_length = 3;
constexpr double pen_up = std::numeric_limits<double>::quiet_NaN();

double fraction_along(const Axis& axis, double value) {
  if (axis.logarithmic) return std::log(value / axis.range.low) / std::log(axis.range.high / axis.range.low);
  return (value - axis.range.low) / (axis.range.high - axis.range.low);
}

std::vector<Tick> ticks_of(const Axis& axis, double most) {
  if (!axis.ticks.empty()) return axis.ticks;
  return (axis.logarithmic ? log_ticks : linear_ticks)(axis.range, std::lround(most));
}

double widest_label(std::span<const Tick> ticks) {
  double widest = 0;
  for (const Tick& tick : ticks) widest = std::max(widest, text_width(tick.label, Font().size));
  return widest;
}

void draw_title(Svg& svg, std::string_view title, double width) {
  svg.text({0, -13}, shortened(title, 13, width + 20), {.size = 12, .bold = true});
}

/// Repeats each pixel, so that the cells stay sharp in a program that smooths pictures.
Image cell_image(const HeatMap& map, const ColourScale& scale) {
  const Index rows = std::ssize(map.values) / map.columns;
  const Index repeats = std::clamp<Index>(200 / std::max(rows, map.columns), 1, 16);
  Image image({map.columns * repeats, rows * repeats});
  for (Index row = 0; row < rows; ++row) {
    Pixel* const line = &image.at(0, row * repeats);
    for (Index column = 0; column < map.columns; ++column)
      std::fill_n(line + column * repeats, repeats, scale(map.values[row * map.columns + column]));
    for (Index copy = 1; copy < repeats; ++copy)
      std::copy_n(line, image.size.width, line + copy * image.size.width);
  }
  return image;
}

}  // namespace

double Histogram::tallest() const { return counts.empty() ? 0 : std::ranges::max(counts); }

Histogram histogram_of(std::span<const double> values, Range range, Index bins) {
  Histogram histogram{range, std::vector<double>(bins)};
  const double bins_per_unit = static_cast<double>(bins) / (range.high - range.low);
  for (const double value : values) {
    if (value >= range.low && value <= range.high && std::isfinite(bins_per_unit))
      ++histogram.counts[std::min(bins - 1, static_cast<Index>((value - range.low) * bins_per_unit))];
  }
  return histogram;
}

Plot::Plot(Axis x, Axis y, double width, double height, std::string_view title)
    : x_(std::move(x)), y_(std::move(y)), width_(width), height_(height) {
  draw_x_axis();
  draw_y_axis();
  draw_title(svg_, title, width);
}

Point Plot::at(double x, double y) const {
  return {width_ * fraction_along(x_, x), height_ * (1 - fraction_along(y_, y))};
}

void Plot::draw_x_axis() {
  std::vector<Tick> ticks = ticks_of(x_, width_ / 40);
  if (widest_label(ticks) > 32) ticks = ticks_of(x_, width_ / (widest_label(ticks) + 12));
  double spacing = width_;
  for (std::size_t i = 1; i < ticks.size(); ++i)
    spacing = std::min(spacing, std::abs(at(ticks[i].value, 0).x - at(ticks[i - 1].value, 0).x));
  const bool level = widest_label(ticks) + 4 <= spacing;
  const Font font = level ? Font{.anchor = Anchor::middle}
                          : Font{.size = std::min(11.0, spacing / 1.2),
                                 .anchor = Anchor::end,
                                 .angle = spacing < 20 ? -90.0 : -45.0};
  std::vector<Point> lines{{0, height_}, {width_, height_}};
  for (const Tick& tick : ticks) {
    const double x = at(tick.value, 0).x;
    lines.insert(lines.end(), {{pen_up, 0}, {x, height_}, {x, height_ + tick_length}});
    svg_.text({x, height_ + (level ? 13 : 9)}, tick.label, font);
  }
  svg_.path(lines, {.stroke = ink});
  svg_.text({width_ / 2, svg_.bounds().bottom() + 11}, x_.label, {.size = 12, .anchor = Anchor::middle});
}

void Plot::draw_y_axis() {
  const std::vector<Tick> ticks = ticks_of(y_, height_ / 26);
  std::vector<Point> lines{{0, 0}, {0, height_}};
  for (const Tick& tick : ticks) {
    const double y = at(0, tick.value).y;
    lines.insert(lines.end(), {{pen_up, 0}, {0, y}, {-tick_length, y}});
    svg_.text({-tick_length - 3, y}, tick.label, {.anchor = Anchor::end});
  }
  svg_.path(lines, {.stroke = ink});
  svg_.text({-widest_label(ticks) - 19, height_ / 2}, y_.label,
            {.size = 12, .anchor = Anchor::middle, .angle = -90});
}

void Plot::line(std::span<const double> x, std::span<const double> y, const Style& style) {
  std::vector<Point> points;
  for (std::size_t i = 0; i < x.size(); ++i) points.push_back(at(x[i], y[i]));
  svg_.path(points, style);
}

void Plot::points(std::span<const double> x, std::span<const double> y, double radius, const Style& style) {
  for (std::size_t i = 0; i < x.size(); ++i) svg_.circle(at(x[i], y[i]), radius, style);
}

void Plot::band(std::span<const double> x, std::span<const double> low, std::span<const double> high,
                const Style& style) {
  std::vector<Point> outline;
  std::vector<Point> back;
  for (std::size_t i = 0; i < x.size(); ++i) {
    if (!std::isfinite(low[i] + high[i])) continue;
    outline.push_back(at(x[i], high[i]));
    back.push_back(at(x[i], low[i]));
  }
  outline.insert(outline.end(), back.rbegin(), back.rend());
  svg_.path(outline, style);
}

void Plot::box(Range x, Range y, const Style& style) {
  const Point from = at(x.low, y.low);
  const Point to = at(x.high, y.high);
  svg_.rect({from.x, from.y, to.x - from.x, to.y - from.y}, style);
}

void Plot::y_interval(double x, Range y, const Style& style) {
  std::vector<Point> lines{at(x, y.low), at(x, y.high)};
  for (const Point end : {lines[0], lines[1]})
    lines.insert(lines.end(), {{pen_up, 0}, {end.x - cap_length, end.y}, {end.x + cap_length, end.y}});
  svg_.path(lines, style);
}

void Plot::x_interval(Range x, double y, const Style& style) {
  std::vector<Point> lines{at(x.low, y), at(x.high, y)};
  for (const Point end : {lines[0], lines[1]})
    lines.insert(lines.end(), {{pen_up, 0}, {end.x, end.y - cap_length}, {end.x, end.y + cap_length}});
  svg_.path(lines, style);
}

void Plot::x_rule(double x, const Style& style) {
  svg_.line(at(x, y_.range.low), at(x, y_.range.high), style);
}

void Plot::y_rule(double y, const Style& style) {
  svg_.line(at(x_.range.low, y), at(x_.range.high, y), style);
}

void Plot::histogram(const Histogram& histogram, const Style& style) {
  const double floor = y_.logarithmic ? y_.range.low : 0;
  const auto edge = [&](std::size_t bin) {
    return std::lerp(histogram.range.low, histogram.range.high,
                     static_cast<double>(bin) / static_cast<double>(histogram.counts.size()));
  };
  std::vector<Point> outline{at(histogram.range.low, floor)};
  for (std::size_t bin = 0; bin < histogram.counts.size(); ++bin) {
    const double count = std::max(histogram.counts[bin], floor);
    outline.insert(outline.end(), {at(edge(bin), count), at(edge(bin + 1), count)});
  }
  outline.push_back(at(histogram.range.high, floor));
  svg_.path(outline, style);
}

Svg legend(std::span<const LegendEntry> entries, double width) {
  Svg svg;
  Point at{0, 6};
  for (const LegendEntry& entry : entries) {
    const std::string label = shortened(entry.label, Font().size, 360);
    const double needed = 19 + text_width(label, Font().size);
    if (at.x > 0 && at.x + needed > width) at = {0, at.y + 17};
    if (entry.mark == LegendEntry::Mark::box) svg.rect({at.x, at.y - 5, 14, 10}, entry.style);
    if (entry.mark == LegendEntry::Mark::line) svg.line(at, {at.x + 14, at.y}, entry.style);
    if (entry.mark == LegendEntry::Mark::dot) svg.circle({at.x + 7, at.y}, 3, entry.style);
    svg.text({at.x + 19, at.y}, label);
    at.x += needed + 16;
  }
  return svg;
}

Svg colour_bar(const ColourScale& scale, double height) {
  constexpr Index steps = 128;
  constexpr double width = 12;
  Image ramp({1, steps});
  for (Index i = 0; i < steps; ++i)
    ramp.at(0, i) = scale(std::lerp(scale.range.high, scale.range.low, static_cast<double>(i) / (steps - 1)));
  Svg svg;
  svg.image({0, 0, width, height}, ramp);
  svg.rect({0, 0, width, height}, {.stroke = ink, .width = 0.6});
  for (const Tick& tick : linear_ticks(scale.range, std::lround(height / 22))) {
    const double y = height * (1 - fraction_along({.range = scale.range}, tick.value));
    svg.line({width, y}, {width + 3, y}, {.stroke = ink});
    svg.text({width + 6, y}, tick.label);
  }
  svg.text({svg.bounds().right() + 12, height / 2}, scale.label,
           {.size = 12, .anchor = Anchor::middle, .angle = -90});
  return svg;
}

Svg heat_map(const HeatMap& map, const ColourScale& scale) {
  Svg svg;
  if (map.values.empty()) return svg;
  const Index rows = std::ssize(map.values) / map.columns;
  const Rect box{0, 0, map.cell * static_cast<double>(map.columns), map.cell * static_cast<double>(rows)};
  svg.image(box, cell_image(map, scale), false, {{"class", "cells"}});
  svg.rect(box, {.stroke = ink, .width = 0.6});
  draw_title(svg, map.title, box.width);

  constexpr double least_line_height = 7;
  const auto stride = static_cast<std::size_t>(std::ceil(least_line_height / map.cell));
  Font font{.size = std::min(11.0, map.cell * static_cast<double>(stride) / 1.2), .anchor = Anchor::end};
  const auto middle = [&](std::size_t i) { return (static_cast<double>(i) + 0.5) * map.cell; };
  for (std::size_t i = 0; i < map.row_names.size(); i += stride)
    svg.text({-4, middle(i)}, shortened(map.row_names[i], font.size, 170), font);
  font.angle = -90;
  for (std::size_t i = 0; i < map.column_names.size(); i += stride)
    svg.text({middle(i), box.height + 4}, shortened(map.column_names[i], font.size, 170), font);
  return svg;
}

}  // namespace semcortex::drawing
