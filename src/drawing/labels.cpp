#include "semcortex/drawing/labels.hpp"

namespace semcortex::drawing {
namespace {

/// Right, left, above, below, and then the corners.
constexpr std::array<Point, 8> label_directions{
    {{1, 0}, {-1, 0}, {0, -1}, {0, 1}, {1, -1}, {-1, -1}, {1, 1}, {-1, 1}}};

bool lies_within(const Rect& box, const Rect& area) {
  return box.x >= area.x && box.y >= area.y && box.right() <= area.right() && box.bottom() <= area.bottom();
}

}  // namespace

std::vector<Index> draw_labels(Svg& svg, std::span<const Label> labels, const Rect& area,
                               std::vector<Rect> obstacles) {
  std::vector<Index> drawn;
  for (Index i = 0; i < std::ssize(labels); ++i) {
    const Label& label = labels[i];
    Font font = label.font;
    for (const Point& direction : label_directions) {
      const double reach = (label.clearance + 2) * (direction.x != 0 && direction.y != 0 ? 0.7 : 1);
      const Point at{label.at.x + direction.x * reach, label.at.y + direction.y * (reach + 0.55 * font.size)};
      font.anchor = direction.x > 0 ? Anchor::start : direction.x < 0 ? Anchor::end : Anchor::middle;
      const Rect box = text_box(at, label.text, font);
      if (!lies_within(box, area) ||
          std::ranges::any_of(obstacles, [&](const Rect& taken) { return taken.overlaps(box); }))
        continue;
      svg.text(at, label.text, font);
      obstacles.push_back({box.x - 3, box.y, box.width + 6, box.height});
      drawn.push_back(i);
      break;
    }
  }
  return drawn;
}

}  // namespace semcortex::drawing
