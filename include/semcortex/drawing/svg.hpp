#pragma once

#include <limits>
#include <utility>
#include <vector>

#include "semcortex/drawing/colour.hpp"
#include "semcortex/drawing/markup.hpp"

namespace semcortex::drawing {

/// In pixels, with y downwards.
struct Point {
  double x = 0;
  double y = 0;
};

struct Rect {
  double x = 0;
  double y = 0;
  double width = 0;
  double height = 0;

  [[nodiscard]] double right() const { return x + width; }
  [[nodiscard]] double bottom() const { return y + height; }
  [[nodiscard]] bool overlaps(const Rect& other) const {
    return x < other.right() && other.x < right() && y < other.bottom() && other.y < bottom();
  }
};

/// Further attributes, such as {"data-node", "12"}. The values are escaped.
using Attributes = std::vector<std::pair<std::string, std::string>>;

struct Style {
  std::optional<Pixel> fill = {};
  std::optional<Pixel> stroke = {};
  double width = 1;  ///< of the stroke
  double opacity = 1;
  bool dashed = false;
  std::string tip = {};  ///< shown under the pointer
  Attributes attributes = {};
};

enum class Anchor { start, middle, end };

struct Font {
  double size = 11;
  Anchor anchor = Anchor::start;
  Pixel colour = ink;
  bool bold = false;
  double angle = 0;                ///< clockwise in degrees, so -90 reads upwards
  std::optional<Pixel> halo = {};  ///< an outline that lifts the text off a busy ground
};

/// What Svg::text covers.
Rect text_box(Point at, std::string_view text, const Font& font);

/// A drawing with no fixed size: it grows to hold whatever is drawn, at negative places too. A shape with a
/// coordinate that is not finite is left out.
class Svg {
 public:
  void rect(const Rect& box, const Style& style);
  void circle(Point centre, double radius, const Style& style);
  void line(Point from, Point to, const Style& style);

  /// One element for any number of lines: a point that is NaN lifts the pen. With a fill, they are closed.
  void path(std::span<const Point> points, const Style& style);

  /// `at.y` is the middle of the line of text.
  void text(Point at, std::string_view text, const Font& font = {});

  /// Stretched over `box`, with sharp pixels unless `smooth`.
  void image(const Rect& box, const Image& image, bool smooth = false, const Attributes& attributes = {});

  /// Draws another drawing with its origin at `at`, as one group.
  void place(const Svg& other, Point at = {}, const Attributes& attributes = {});

  /// Puts another drawing to the right of everything so far, with its origin at height `y`.
  void place_right(const Svg& other, double y = 0, double gap = 14);

  /// Puts another drawing below everything so far, with its origin at `x`.
  void place_below(const Svg& other, double x = 0, double gap = 14);

  [[nodiscard]] Rect bounds() const;

  /// The <svg> element, which serves as a file and within a page.
  [[nodiscard]] std::string document() const;

 private:
  void cover(const Rect& box);
  void end_shape(std::string_view element, const Style& style);

  std::string body_;
  Point least_{std::numeric_limits<double>::infinity(), std::numeric_limits<double>::infinity()};
  Point most_{-least_.x, -least_.y};
};

/// Panels in rows of `columns`, with their origins in line.
Svg arranged(std::span<const Svg> panels, Index columns, double gap = 20);

}  // namespace semcortex::drawing
