#include "report/encoding_sections.hpp"

namespace semcortex::report {
namespace {

/// Results without the option are older than the matching.
bool matches_spaces(const Source& source) { return source.word("unmatched-spaces") == "false"; }

std::string smoothness_methods(const Source& source) {
  const Json& summary = source.summary;
  return fmt::format(
      "The weights of {}{} were averaged over the delays and projected on the first {} of {} (after Huth et "
      "al. 2012). "
      "The correlation and the cosine of two voxels' projections were averaged over all pairs at each path "
      "length from 1 to {:g} on the {}{}. "
      "The same was done for {}{}, and a distance was significant {}, without correction over distances.",
      counted(summary.at("voxels"), "voxel"),
      source.number("voxel-p") < 1 ? fmt::format(" predicted at p < {:g}", source.number("voxel-p")) : "",
      counted(source.number("dimensions"), "principal component"),
      summary.value("subject_left_out", false) ? "the other subjects' weights" : "the semantic space",
      source.number("distances"), summary.value("adjacency", ""),
      summary.value("mean_subtracted", false) ? ", and the mean over all pairs was subtracted" : "",
      counted(source.number("spaces"), "random orthonormal space"),
      matches_spaces(source) ? ", each given the mean and covariance of the tested coordinates" : "",
      source.number("spaces") >= 999 ? "at p ≤ .001" : "if no random space reached it");
}

drawing::Svg smoothness_panel(const Source& source, const std::string& measure) {
  const Json& curves = source.summary.at(measure);
  const Index count = std::ssize(curves.at("observed"));
  Matrix values(4, count);
  for (Index row = 0; const char* name : {"observed", "random_mean", "random_low", "random_high"})
    std::ranges::transform(curves.at(name), row_of(values, row++).begin(), number_in);
  Vector significant = Vector::Zero(count);
  for (const Index distance : curves.at("significant_distances")) significant[distance - 1] = 1;
  const bool relative = source.summary.value("mean_subtracted", false);
  drawing::Plot plot(counting_axis("Distance (voxels)", count),
                     {fmt::format("Mean {}{}", measure, relative ? ", less that of all pairs" : ""),
                      drawing::range_of(values_of(values)).with(0).padded(0.06)},
                     290, 220);
  constexpr Pixel random_grey{150, 150, 150};
  plot.y_rule(0, {.stroke = drawing::pale_grey});
  for (Index at = 0; at < count; ++at)
    plot.y_interval(static_cast<double>(at + 1), {values(2, at), values(3, at)}, {.stroke = random_grey});
  draw_tested_curve(plot, values.row(1), Vector::Zero(count), random_grey, "random");
  draw_tested_curve(plot, values.row(0), significant, model_blue, measure);
  return plot.svg();
}

}  // namespace

void describe_smoothness(const Source& source, Page& page) {
  page.method(smoothness_methods(source));
  if (!source.summary.value("mean_subtracted", false))
    page.attention(
        "The mean over all pairs was left in, as in the paper, so a pattern that all voxels share can pass "
        "for smoothness.");
  if (!matches_spaces(source))
    page.attention(
        "The random spaces kept their own mean and covariance, as in the paper, so smooth noise can pass the "
        "test.");
  if (const Index empty = (column_in(source, "pairs").array() == 0).count(); empty > 0)
    page.attention(fmt::format("No voxels pair up at {}.", counted(static_cast<double>(empty), "distance")));
  using Symbol = drawing::LegendEntry::Mark;
  drawing::Svg figure = drawing::arranged(
      std::array{smoothness_panel(source, "correlation"), smoothness_panel(source, "cosine")}, 2, 30);
  figure.place_right(drawing::legend(std::array<drawing::LegendEntry, 3>{
      {{"Semantic space", {.fill = model_blue}, Symbol::dot},
       {"Significant", {.fill = drawing::white, .stroke = model_blue, .width = 1.3}, Symbol::dot},
       {"Random spaces", {.fill = Pixel{150, 150, 150}}, Symbol::dot}}}));
  page.figure({"smoothness", figure},
              fmt::format("How alike voxels are in the space, by their distance on the {} (as in Figure 8 of "
                          "Huth et al. 2012). Bars hold the middle 99% of the random spaces.",
                          source.summary.value("adjacency", "")));
}

}  // namespace semcortex::report
