#include "report/encoding_sections.hpp"

#include "report/sections.hpp"

namespace semcortex::report {

drawing::Axis counting_axis(std::string label, Index count) {
  drawing::Axis axis{std::move(label), {0.3, static_cast<double>(count) + 0.7}};
  const Index step = count <= 10 ? 1 : 5 * divide_up(count, 30);
  for (Index value = 1; value <= count; ++value)
    if (value % step == 0 || (value == 1 && step < 20))
      axis.ticks.push_back({static_cast<double>(value), std::to_string(value)});
  return axis;
}

void draw_tested_curve(drawing::Plot& plot, const Vector& values, const Vector& significant, Pixel colour,
                       const std::string& name, double shift) {
  const Vector places =
      Vector::LinSpaced(values.size(), 1, static_cast<double>(values.size())).array() + shift;
  plot.line(values_of(places), values_of(values), {.stroke = colour, .width = 1.3});
  for (Index at = 0; at < values.size(); ++at) {
    const bool hollow = significant[at] > 0;
    plot.svg().circle(plot.at(places[at], values[at]), hollow ? 3.2 : 1.8,
                      {.fill = hollow ? drawing::white : colour,
                       .stroke = colour,
                       .width = 1.3,
                       .tip = fmt::format("{:.4g}", values[at]),
                       .attributes = {{"class", name}}});
  }
}

Sections encoding_sections() {
  return {{"encode", describe_encode},
          {"semantic-space", describe_semantic_space},
          {"identify", describe_identify},
          {"smoothness", describe_smoothness},
          {"estimate", describe_estimate},
          {"wordnet-model", describe_wordnet_model},
          {"motion-model", describe_motion_model}};
}

}  // namespace semcortex::report
