#include "report/space_figures.hpp"
#include "semcortex/semantic/significance.hpp"

namespace semcortex::report {
namespace {

/// 1, 2, 5, 10 and so on; none, which leaves the axis its own, where those would be too many or too few.
std::vector<drawing::Tick> percent_ticks(drawing::Range range) {
  std::vector<drawing::Tick> ticks;
  for (const double value : {0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1.0, 2.0, 5.0, 10.0, 20.0, 50.0, 100.0})
    if (value >= range.low && value <= range.high) ticks.push_back({value, fmt::format("{}", value)});
  if (ticks.size() < 3 || ticks.size() > 10 || range.low < 0.005) ticks.clear();
  return ticks;
}

drawing::Svg variance_panel(const SpaceResult& space, Index subject, drawing::Range range) {
  const auto percent = [&](const char* name) {
    return Matrix(100 * space.source.hdf5.read_matrix(space.of(subject, name)));
  };
  const Matrix share = percent("share");
  const Matrix low = percent("share_low");
  const Matrix high = percent("share_high");
  drawing::Plot plot(counting_axis("Component", share.cols()),
                     {"Variance explained (%)", range, true, percent_ticks(range)}, 250, 180,
                     space.subjects[subject]);
  const auto clipped = [&](double value) { return std::isnan(value) ? value : std::max(value, range.low); };
  for (const auto& [source, colour] : {std::pair{semantic::stimulus, Pixel{150, 150, 150}},
                                       {semantic::own, own_orange},
                                       {semantic::group, model_blue}}) {
    const std::string name = semantic::source_names.at(source);
    // Own and group components can explain so nearly the same that one curve would hide the other.
    const double shift = source == semantic::own ? -0.17 : source == semantic::group ? 0.17 : 0;
    for (Index at = 0; at < share.cols(); ++at)
      plot.y_interval(static_cast<double>(at + 1) + shift,
                      {clipped(low(source, at)), clipped(high(source, at))},
                      {.stroke = colour, .width = 0.8});
    const Vector significant =
        source == semantic::stimulus
            ? Vector(Vector::Zero(share.cols()))
            : Vector(space.source.hdf5.read_matrix(space.of(subject, name + "_significant")));
    draw_tested_curve(plot, share.row(source).transpose().unaryExpr(clipped), significant, colour, name,
                      shift);
  }
  return plot.svg();
}

}  // namespace

void add_variance(const SpaceResult& space, Page& page) {
  drawing::Range range{100, 0};
  for (Index subject = 0; subject < std::ssize(space.subjects); ++subject)
    for (const auto& [name, source] : {std::pair{"share_high", semantic::own},
                                       {"share_high", semantic::group},
                                       {"share_high", semantic::stimulus},
                                       {"share_low", semantic::own},
                                       {"share_low", semantic::stimulus}}) {
      const Matrix shares = space.source.hdf5.read_matrix(space.of(subject, name));
      for (const double share : shares.row(source)) range = range.with(100 * share);
    }
  range = {std::max(range.low, 1e-4 * range.high) / 1.3, range.high * 1.3};
  std::vector<drawing::Svg> panels;
  for (Index subject = 0; subject < std::ssize(space.subjects); ++subject)
    panels.push_back(variance_panel(space, subject, range));
  using Symbol = drawing::LegendEntry::Mark;
  std::vector<drawing::LegendEntry> key{
      {"The subject's own components", {.fill = own_orange}, Symbol::dot},
      {"The other subjects' components", {.fill = model_blue}, Symbol::dot},
      {"The stimuli's components", {.fill = Pixel{150, 150, 150}}, Symbol::dot},
      {"Significant", {.fill = drawing::white, .stroke = drawing::ink, .width = 1.3}, Symbol::dot}};
  if (space.subjects.size() == 1) key.erase(key.begin() + 1);
  panels.push_back(drawing::legend(key));
  page.figure({"variance", drawing::arranged(panels, 3)},
              "The share of the variance in each subject's weights that each component explains, with 99% "
              "bootstrap intervals (as in Figure 3 of "
              "Huth et al. 2012). A component is tested against its best match among all the stimuli's "
              "components, which need not be the one drawn beneath it.");
}

}  // namespace semcortex::report
