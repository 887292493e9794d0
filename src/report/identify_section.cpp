#include "report/encoding_sections.hpp"

namespace semcortex::report {
namespace {

std::string identify_methods(const Source& source) {
  std::string text = fmt::format(
      "The encoding model was fitted again without the last tenth of the training samples, and the {} that "
      "it predicted best in that tenth were used "
      "(after Huth et al. 2012). Any nuisance features' prediction was subtracted from the responses. Each "
      "of {} of {} in the test data was matched to the "
      "predicted window of highest Gaussian likelihood, with the covariance of the reserved residuals shrunk "
      "towards its diagonal (Ledoit-Wolf). "
      "A match within {} was right, which gives a chance level of {:.2f}%.",
      counted(source.summary.at("voxels"), "voxel"), counted(source.summary.at("windows"), "window"),
      counted(source.number("window"), "sample"), counted(source.number("tolerance"), "sample"),
      100 * number_in(source.summary.at("chance")));
  if (!source.hdf5.has("component_counts")) return text;
  std::vector<std::string> sizes;
  for (const Index size : source.hdf5.read<Index>("component_counts")) sizes.push_back(std::to_string(size));
  return text + fmt::format(
                    " All this was repeated with the features projected on the first {} principal components "
                    "of {}, for each of {} of those weights' voxels.",
                    listed(sizes),
                    source.summary.value("subject_left_out", false) ? "the other subjects' weights"
                                                                    : "the semantic space's weights",
                    counted(source.number("resamples"), "bootstrap resample"));
}

drawing::Svg accuracy_panel(const Source& source) {
  const std::vector<double> sizes = source.hdf5.read<double>("component_counts");
  const Matrix accuracy = 100 * source.hdf5.read_matrix("component_accuracy");
  const Vector means = accuracy.rowwise().mean();
  const double full = 100 * number_in(source.summary.at("accuracy"));
  const double chance = 100 * number_in(source.summary.at("chance"));
  drawing::Axis x{"Components", {sizes.front() / 1.4, sizes.back() * 1.4}, true};
  for (const double size : sizes)
    if (x.ticks.empty() || size / x.ticks.back().value > std::pow(x.range.high / x.range.low, 0.08))
      x.ticks.push_back({size, grouped(size)});
  drawing::Plot plot(x,
                     {"Windows identified (%)",
                      {0, std::min(102.0, 1.25 * std::max({full, accuracy.maxCoeff(), 3 * chance}))}},
                     330, 260, "Accuracy");
  using Symbol = drawing::LegendEntry::Mark;
  const std::array<drawing::LegendEntry, 3> key{
      {{"Component models", {.fill = model_blue}, Symbol::dot},
       {"Full model", {.stroke = own_orange, .width = 1.5}, Symbol::line},
       {"Chance", {.stroke = drawing::grey, .dashed = true}, Symbol::line}}};
  plot.y_rule(full, key[1].style);
  plot.y_rule(chance, key[2].style);
  plot.line(sizes, values_of(means), {.stroke = model_blue, .width = 1.5});
  for (Index at = 0; at < means.size(); ++at) {
    plot.y_interval(sizes[at], {accuracy.row(at).minCoeff(), accuracy.row(at).maxCoeff()},
                    {.stroke = model_blue});
    plot.svg().circle(plot.at(sizes[at], means[at]), 3.2,
                      {.fill = model_blue,
                       .tip = fmt::format("{:.1f}%", means[at]),
                       .attributes = {{"class", "accuracy"}}});
  }
  plot.svg().place_below(drawing::legend(key, 360), 0, 8);
  return plot.svg();
}

drawing::Svg matches_panel(const Source& source) {
  const std::vector<double> starts = source.hdf5.read<double>("window_starts");
  const std::vector<Index> matches = source.hdf5.read<Index>("matches");
  const drawing::Range range = drawing::range_of(starts).padded(0.03);
  drawing::Plot plot({"Window shown (first sample)", range}, {"Window chosen", range}, 260, 260,
                     "The full model's choices");
  const std::array<drawing::LegendEntry, 2> key{
      {{"Right", {.fill = model_blue, .attributes = {{"class", "right"}}}, drawing::LegendEntry::Mark::dot},
       {"Wrong", {.fill = Pixel{170, 170, 170}}, drawing::LegendEntry::Mark::dot}}};
  for (std::size_t window = 0; window < starts.size(); ++window) {
    const double chosen = starts.at(matches[window]);
    plot.svg().circle(plot.at(starts[window], chosen), 1.7,
                      key[std::abs(chosen - starts[window]) <= source.number("tolerance") ? 0 : 1].style);
  }
  plot.svg().place_below(drawing::legend(key, 260), 0, 8);
  return plot.svg();
}

}  // namespace

void describe_identify(const Source& source, Page& page) {
  page.method(identify_methods(source));
  if (number_in(source.summary.at("accuracy")) < 3 * number_in(source.summary.at("chance")))
    page.attention(
        "The full model is less than three times chance. Windows overlap, so they are not independent "
        "trials, and noise can come that far.");
  std::vector<drawing::Svg> panels;
  const bool sized = source.hdf5.has("component_counts");
  if (sized) panels.push_back(accuracy_panel(source));
  panels.push_back(matches_panel(source));
  page.figure({"identification", drawing::arranged(panels, 2, 40)},
              fmt::format("{}hich window of the test stimuli the full model chose for each that was shown.",
                          sized ? "Identification by models of a few components, as the mean and range over "
                                  "resamples of the space, and w"
                                : "W"));
}

}  // namespace semcortex::report
