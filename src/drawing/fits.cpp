#include "semcortex/drawing/fits.hpp"

#include <cmath>
#include <numeric>

namespace semcortex::drawing {
namespace {

class FitPainter {
 public:
  explicit FitPainter(const FitChart& chart)
      : chart_(chart), models_(static_cast<double>(chart.models.size())) {
    for (const RegionFits& region : chart.regions) {
      names_.push_back(region.name);
      range_ = range_.with(region.ceiling.high).with(region.ceiling.low);
      for (const Fit& fit : region.fits) {
        range_ = range_.with(fit.group).with(fit.interval.low).with(fit.interval.high);
        for (const double value : fit.subjects) range_ = range_.with(value);
      }
    }
    range_.high += 0.07 * (range_.high - range_.low);
    if (range_.low < 0) range_ = range_.padded(0.02);
    if (by_model()) names_ = chart.models;
    const double row =
        by_model() ? 28 : 10 + models_ * (chart.regions.size() * chart.models.size() > 30 ? 8.5 : 15);
    height_ = row * static_cast<double>(names_.size());
    thickness_ = by_model() ? 0.64 : (row - 9) / row / models_;
  }

  [[nodiscard]] Svg figure() const {
    Svg figure = group_panel();
    if (has_subjects()) figure.place_right(subject_panel(), 0, 24);
    figure.place_right(verdicts(), 0, 18);
    figure.place_below(key(), 0, 8);
    return figure;
  }

 private:
  [[nodiscard]] bool by_model() const { return chart_.regions.size() == 1; }
  [[nodiscard]] bool has_subjects() const { return chart_.regions[0].fits[0].subjects.size() > 1; }

  /// Calls `draw` with each fit, the span of its bar and its colour.
  template <class Draw>
  void for_each_bar(Draw draw) const {
    for (std::size_t region = 0; region < chart_.regions.size(); ++region)
      for (Index model = 0; model < std::ssize(chart_.models); ++model) {
        const auto place = static_cast<double>(model);
        const double middle =
            by_model() ? place : static_cast<double>(region) + (place - (models_ - 1) / 2) * thickness_;
        draw(chart_.regions[region].fits[model], middle,
             Range{middle - thickness_ / 2, middle + thickness_ / 2}, category_colour(model));
      }
  }

  [[nodiscard]] Plot empty_panel(std::span<const std::string> names, const std::string& title) const {
    Plot plot({chart_.measure, range_}, y_categories(names), 290, height_, title);
    for (const Tick& tick : linear_ticks(range_, 7))
      if (tick.value != range_.low)
        plot.x_rule(tick.value, {.stroke = tick.value == 0 ? ink : Pixel{232, 232, 232}, .width = 0.8});
    return plot;
  }

  [[nodiscard]] Svg group_panel() const {
    Plot plot =
        empty_panel(names_, (by_model() ? chart_.regions[0].name + ": m" : "M") + "ean matrix of the group");
    std::vector<Point> stars;
    for_each_bar([&](const Fit& fit, double middle, Range span, Pixel colour) {
      plot.box({0, fit.group}, span, {.fill = colour, .tip = fit.tip});
      plot.x_interval(fit.interval, middle, {.stroke = ink, .width = 0.8});
      const Point end = plot.at(std::fmax(std::fmax(fit.group, fit.interval.high), 0), middle);
      if (fit.significant) add_asterisk(stars, {end.x + 8, end.y});
    });
    plot.svg().path(stars, {.stroke = ink});
    return plot.svg();
  }

  [[nodiscard]] Svg subject_panel() const {
    Plot plot = empty_panel(std::vector<std::string>(names_.size()), "Each subject, and their mean");
    for (std::size_t region = 0; region < chart_.regions.size(); ++region) {
      const auto row = static_cast<double>(region);
      plot.box(chart_.regions[region].ceiling,
               by_model() ? Range{-0.5, models_ - 0.5} : Range{row - 0.46, row + 0.46}, ceiling_style());
    }
    for_each_bar([&](const Fit& fit, double middle, Range span, Pixel colour) {
      const auto count = static_cast<double>(fit.subjects.size());
      plot.box({0, std::reduce(fit.subjects.begin(), fit.subjects.end()) / count}, span,
               {.fill = blend(colour, white, 0.4)});
      const Style dot{.fill = blend(colour, black, 0.45)};
      for (std::size_t subject = 0; subject < fit.subjects.size(); ++subject) {
        const double aside = 0.6 * thickness_ * ((static_cast<double>(subject) + 0.5) / count - 0.5);
        plot.svg().circle(plot.at(fit.subjects[subject], middle + aside), by_model() ? 2 : 1.3, dot);
      }
    });
    return plot.svg();
  }

  [[nodiscard]] Svg verdicts() const {
    Svg svg;
    const double row = height_ / static_cast<double>(chart_.regions.size());
    for (std::size_t i = 0; i < chart_.regions.size(); ++i)
      svg.text({0, (static_cast<double>(i) + 0.5) * row}, shortened(chart_.regions[i].verdict, 11, 280),
               {.colour = chart_.regions[i].verdict_colour});
    if (svg.bounds().width > 0) svg.text({0, -13}, chart_.verdicts, {.size = 12, .bold = true});
    return svg;
  }

  [[nodiscard]] Svg key() const {
    std::vector<LegendEntry> entries;
    for (Index model = 0; model < std::ssize(chart_.models) && !by_model(); ++model)
      entries.push_back({chart_.models[model], {.fill = category_colour(model)}});
    if (has_subjects()) entries.push_back({"Noise ceiling", ceiling_style()});
    Svg svg = legend(entries, 480);
    Svg note;
    std::vector<Point> star;
    add_asterisk(star, {3, 6});
    note.path(star, {.stroke = ink});
    note.text({11, 6}, chart_.significance);
    svg.place_right(note, 0, entries.empty() ? 0 : 18);
    return svg;
  }

  static Style ceiling_style() { return {.fill = grey, .stroke = grey, .width = 0.6, .opacity = 0.35}; }

  /// As strokes, since a font's asterisk is taller than a bar.
  static void add_asterisk(std::vector<Point>& lines, Point at) {
    for (const Point arm : {Point{0, 3}, {2.6, 1.5}, {2.6, -1.5}})
      lines.insert(lines.end(),
                   {{std::nan(""), 0}, {at.x - arm.x, at.y - arm.y}, {at.x + arm.x, at.y + arm.y}});
  }

  const FitChart& chart_;
  double models_;
  std::vector<std::string> names_;
  Range range_{0, 0.01};
  double height_ = 0;
  double thickness_ = 0;  ///< of a bar, in rows
};

}  // namespace

Svg fit_chart(const FitChart& chart) { return FitPainter(chart).figure(); }

}  // namespace semcortex::drawing
