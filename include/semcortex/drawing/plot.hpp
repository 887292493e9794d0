#pragma once

#include "semcortex/drawing/svg.hpp"

namespace semcortex::drawing {

struct Tick {
  double value = 0;
  std::string label;
};

/// At most about `most` round values within the range.
std::vector<Tick> linear_ticks(Range range, Index most);
std::vector<Tick> log_ticks(Range range, Index most);

struct Axis {
  std::string label = {};
  Range range = {};
  bool logarithmic = false;
  std::vector<Tick> ticks = {};  ///< round values if empty
};

/// Names at 0, 1, 2 and so on. Along x they are slanted if they would touch; along y the first is on top.
Axis x_categories(std::span<const std::string> names, std::string label = "");
Axis y_categories(std::span<const std::string> names, std::string label = "");

struct Histogram {
  Range range;
  std::vector<double> counts;  ///< in bins of equal width

  [[nodiscard]] double tallest() const;
};

/// Values outside the range are not counted.
Histogram histogram_of(std::span<const double> values, Range range, Index bins);

/// A pair of axes, drawn with its origin at the top left corner of the area between them. Its functions take
/// the data's units.
class Plot {
 public:
  Plot(Axis x, Axis y, double width, double height, std::string_view title = "");

  [[nodiscard]] Point at(double x, double y) const;
  [[nodiscard]] Svg& svg() { return svg_; }

  void line(std::span<const double> x, std::span<const double> y, const Style& style);
  void points(std::span<const double> x, std::span<const double> y, double radius, const Style& style);
  void band(std::span<const double> x, std::span<const double> low, std::span<const double> high,
            const Style& style);

  /// A bar, upright or lying, or a shaded stretch.
  void box(Range x, Range y, const Style& style);

  /// Error bars with caps.
  void y_interval(double x, Range y, const Style& style);
  void x_interval(Range x, double y, const Style& style);

  /// Lines across the whole plot.
  void x_rule(double x, const Style& style);
  void y_rule(double y, const Style& style);

  void histogram(const Histogram& histogram, const Style& style);

 private:
  void draw_x_axis();
  void draw_y_axis();

  Axis x_;
  Axis y_;
  double width_;
  double height_;
  Svg svg_;
};

struct LegendEntry {
  enum class Mark { box, line, dot };
  std::string label;
  Style style;
  Mark mark = Mark::box;
};

/// In rows no wider than `width`, so in one column by default.
Svg legend(std::span<const LegendEntry> entries, double width = 0);

/// Upright, with its ticks and label on the right.
Svg colour_bar(const ColourScale& scale, double height = 140);

/// One cell for each of the `columns` values of each row. Rows and columns are named unless their names are
/// empty; the text is sized to the cells, and thinned out where it would be too small to read.
struct HeatMap {
  std::span<const double> values;
  Index columns = 0;
  std::span<const std::string> row_names = {};
  std::span<const std::string> column_names = {};
  double cell = 12;  ///< its side in pixels
  std::string title = {};
};

/// Without its colour bar, so that several can share one.
Svg heat_map(const HeatMap& map, const ColourScale& scale);

}  // namespace semcortex::drawing
