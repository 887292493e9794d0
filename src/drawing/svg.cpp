#include "semcortex/drawing/svg.hpp"

#include <fmt/format.h>

#include <charconv>
#include <cmath>
#include <numbers>

namespace semcortex::drawing {
namespace {

/// From the middle of a line of text down to its baseline, in font sizes.
constexpr double baseline_drop = 0.35;

bool is_drawable(Point at) { return std::abs(at.x) < 1e7 && std::abs(at.y) < 1e7; }

/// To a hundredth, through integers, which is several times quicker than formatting a double.
void append_number(std::string& out, double value) {
  const long hundredths = std::lround(std::abs(value) * 100);
  if (value < 0 && hundredths != 0) out += '-';
  std::array<char, 24> digits{};
  out.append(digits.data(),
             std::to_chars(digits.data(), digits.data() + digits.size(), hundredths / 100).ptr);
  if (hundredths % 100 == 0) return;
  out += '.';
  out += static_cast<char>('0' + hundredths / 10 % 10);
  if (hundredths % 10 != 0) out += static_cast<char>('0' + hundredths % 10);
}

void append_attribute(std::string& out, std::string_view name, std::string_view safe_value) {
  out.append(" ").append(name).append("=\"").append(safe_value) += '"';
}

void append_attribute(std::string& out, std::string_view name, double value) {
  out.append(" ").append(name).append("=\"");
  append_number(out, value);
  out += '"';
}

void append_attributes(std::string& out, const Attributes& attributes) {
  for (const auto& [name, value] : attributes) append_attribute(out, name, escaped(value));
}

void append_box(std::string& out, const Rect& box) {
  append_attribute(out, "x", box.x);
  append_attribute(out, "y", box.y);
  append_attribute(out, "width", box.width);
  append_attribute(out, "height", box.height);
}

Rect united(const Rect& one, const Rect& other) {
  const double x = std::min(one.x, other.x);
  const double y = std::min(one.y, other.y);
  return {x, y, std::max(one.right(), other.right()) - x, std::max(one.bottom(), other.bottom()) - y};
}

}  // namespace

Rect text_box(Point at, std::string_view text, const Font& font) {
  const double width = text_width(text, font.size) * (font.bold ? 1.09 : 1);
  const double middle = font.anchor == Anchor::start ? width / 2
                        : font.anchor == Anchor::end ? -width / 2
                                                     : 0;
  const double height = 1.16 * font.size;
  const double cosine = std::cos(font.angle * std::numbers::pi / 180);
  const double sine = std::sin(font.angle * std::numbers::pi / 180);
  const double across = std::abs(cosine) * width + std::abs(sine) * height;
  const double down = std::abs(sine) * width + std::abs(cosine) * height;
  return {at.x + cosine * middle - across / 2, at.y + sine * middle - down / 2, across, down};
}

void Svg::cover(const Rect& box) {
  least_ = {std::min(least_.x, box.x), std::min(least_.y, box.y)};
  most_ = {std::max(most_.x, box.right()), std::max(most_.y, box.bottom())};
}

void Svg::end_shape(std::string_view element, const Style& style) {
  append_attribute(body_, "fill", style.fill ? hex(*style.fill) : "none");
  if (style.stroke) append_attribute(body_, "stroke", hex(*style.stroke));
  if (style.stroke && style.width != 1) append_attribute(body_, "stroke-width", style.width);
  if (style.opacity != 1) append_attribute(body_, "opacity", style.opacity);
  if (style.dashed) append_attribute(body_, "stroke-dasharray", "4 3");
  append_attributes(body_, style.attributes);
  body_ += style.tip.empty() ? "/>" : fmt::format("><title>{}</title></{}>", escaped(style.tip), element);
}

void Svg::rect(const Rect& box, const Style& style) {
  if (!is_drawable({box.x, box.y}) || !is_drawable({box.width, box.height})) return;
  const Rect upright{std::min(box.x, box.right()), std::min(box.y, box.bottom()), std::abs(box.width),
                     std::abs(box.height)};
  cover(upright);
  append_box(body_ += "<rect", upright);
  end_shape("rect", style);
}

void Svg::circle(Point centre, double radius, const Style& style) {
  if (!is_drawable(centre) || !std::isfinite(radius)) return;
  cover({centre.x - radius, centre.y - radius, 2 * radius, 2 * radius});
  append_attribute(body_ += "<circle", "cx", centre.x);
  append_attribute(body_, "cy", centre.y);
  append_attribute(body_, "r", radius);
  end_shape("circle", style);
}

void Svg::line(Point from, Point to, const Style& style) { path(std::array{from, to}, style); }

void Svg::path(std::span<const Point> points, const Style& style) {
  body_ += "<path d=\"";
  bool pen_down = false;
  for (const Point& point : points) {
    if (!is_drawable(point)) {
      if (std::exchange(pen_down, false) && style.fill) body_ += 'Z';
      continue;
    }
    cover({point.x, point.y, 0, 0});
    append_number(body_ += std::exchange(pen_down, true) ? 'L' : 'M', point.x);
    append_number(body_ += ' ', point.y);
  }
  body_ += pen_down && style.fill ? "Z\"" : "\"";
  end_shape("path", style);
}

void Svg::text(Point at, std::string_view text, const Font& font) {
  if (text.empty() || !is_drawable(at)) return;
  cover(text_box(at, text, font));
  append_attribute(body_ += "<text", "x", at.x);
  append_attribute(body_, "y", at.y + baseline_drop * font.size);
  append_attribute(body_, "font-size", font.size);
  if (font.colour != ink) append_attribute(body_, "fill", hex(font.colour));
  if (font.anchor != Anchor::start)
    append_attribute(body_, "text-anchor", font.anchor == Anchor::end ? "end" : "middle");
  if (font.bold) append_attribute(body_, "font-weight", "bold");
  if (font.angle != 0)
    body_ += fmt::format(R"x( transform="rotate({} {:.2f} {:.2f})")x", font.angle, at.x, at.y);
  if (font.halo)
    body_ += fmt::format(R"( stroke="{}" stroke-width="2.5" paint-order="stroke")", hex(*font.halo));
  body_.append(">").append(escaped(text)).append("</text>");
}

void Svg::image(const Rect& box, const Image& image, bool smooth, const Attributes& attributes) {
  if (image.pixels.empty()) return;
  cover(box);
  append_box(body_ += "<image", box);
  append_attribute(body_, "preserveAspectRatio", "none");
  // The first is for editors, the second for browsers.
  if (!smooth) body_ += R"( image-rendering="optimizeSpeed" style="image-rendering:pixelated")";
  append_attributes(body_, attributes);
  const std::string png = png_of(image);
  body_.append(" xlink:href=\"data:image/png;base64,").append(base64(std::as_bytes(std::span(png)))) +=
      "\"/>";
}

void Svg::place(const Svg& other, Point at, const Attributes& attributes) {
  if (other.body_.empty()) return;
  const Rect box = other.bounds();
  cover({box.x + at.x, box.y + at.y, box.width, box.height});
  body_ += fmt::format(R"x(<g transform="translate({:.0f} {:.0f})")x", at.x, at.y);
  append_attributes(body_, attributes);
  body_.append(">").append(other.body_).append("</g>");
}

void Svg::place_right(const Svg& other, double y, double gap) {
  place(other, {bounds().right() + gap - other.bounds().x, y});
}

void Svg::place_below(const Svg& other, double x, double gap) {
  place(other, {x, bounds().bottom() + gap - other.bounds().y});
}

Rect Svg::bounds() const {
  return least_.x > most_.x ? Rect{} : Rect{least_.x, least_.y, most_.x - least_.x, most_.y - least_.y};
}

std::string Svg::document() const {
  constexpr double margin = 6;
  const Rect box = bounds();
  std::string svg =
      fmt::format(R"(<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" )"
                  R"(width="{2}" height="{3}" viewBox="{0} {1} {2} {3}" fill="{4}" stroke-linejoin="round" )"
                  R"(font-family="Arial, Helvetica, 'Liberation Sans', sans-serif">)"
                  R"(<rect x="{0}" y="{1}" width="{2}" height="{3}" fill="#fff"/>)",
                  std::floor(box.x - margin), std::floor(box.y - margin), std::ceil(box.width + 2 * margin),
                  std::ceil(box.height + 2 * margin), hex(ink));
  svg.reserve(svg.size() + body_.size() + 6);
  svg.append(body_).append("</svg>");
  return svg;
}

Svg arranged(std::span<const Svg> panels, Index columns, double gap) {
  const Index count = std::ssize(panels);
  std::vector<Rect> column_boxes(columns);
  std::vector<Rect> row_boxes(divide_up(count, columns));
  for (Index i = 0; i < count; ++i) {
    column_boxes[i % columns] = united(column_boxes[i % columns], panels[i].bounds());
    row_boxes[i / columns] = united(row_boxes[i / columns], panels[i].bounds());
  }
  Svg whole;
  Point at;
  for (Index i = 0; i < count; ++i) {
    const Index column = i % columns;
    const Index row = i / columns;
    at.x = column == 0 ? 0 : at.x + column_boxes[column - 1].right() + gap - column_boxes[column].x;
    if (column == 0 && row > 0) at.y += row_boxes[row - 1].bottom() + gap - row_boxes[row].y;
    whole.place(panels[i], at);
  }
  return whole;
}

}  // namespace semcortex::drawing
