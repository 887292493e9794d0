#pragma once

#include "semcortex/drawing/svg.hpp"

namespace semcortex::drawing {

struct Label {
  Point at;  ///< of the thing that it names
  std::string text;
  double clearance = 3;  ///< the radius of that thing
  Font font = {};
};

/// Draws each label beside its point, within `area`, where it covers no earlier label and none of
/// `obstacles`. One that fits nowhere is left out, so put the most important first. Returns those drawn.
std::vector<Index> draw_labels(Svg& svg, std::span<const Label> labels, const Rect& area,
                               std::vector<Rect> obstacles = {});

}  // namespace semcortex::drawing
