#pragma once

#include "semcortex/drawing/plot.hpp"

namespace semcortex::drawing {

/// How well one model fits one region.
struct Fit {
  double group = 0;
  Range interval = {};
  bool significant = false;
  std::span<const double> subjects = {};
  std::string tip = {};
};

struct RegionFits {
  std::string name;
  std::vector<Fit> fits;  ///< one for each model
  Range ceiling = {};
  std::string verdict = {};
  Pixel verdict_colour = ink;
};

struct FitChart {
  std::vector<std::string> models;
  std::vector<RegionFits> regions;
  std::string measure;       ///< what the values are
  std::string significance;  ///< what an asterisk means
  std::string verdicts;      ///< the heading above them
};

/// A row of bars for each region: the group on the left, and on the right the subjects with their noise
/// ceiling. With one region, each model has a row.
Svg fit_chart(const FitChart& chart);

}  // namespace semcortex::drawing
