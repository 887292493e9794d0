#pragma once

#include <optional>
#include <span>
#include <string>

#include "semcortex/core/image.hpp"

namespace semcortex::drawing {

inline constexpr Pixel white{255, 255, 255};
inline constexpr Pixel black{0, 0, 0};
inline constexpr Pixel ink{34, 34, 34};
inline constexpr Pixel grey{120, 120, 120};
inline constexpr Pixel pale_grey{217, 217, 217};

/// Evenly spaced colours, between which a scale interpolates.
using ColourMap = std::span<const Pixel>;

/// Each is perceptually uniform. `blue_red` is for signed values, and is nearly white in the middle.
ColourMap viridis();
ColourMap inferno();
ColourMap blue_red();

/// Colours for categories that people with colour blindness can tell apart. They repeat after eight.
Pixel category_colour(Index category);

/// `first` at 0 and `second` at 1.
Pixel blend(Pixel first, Pixel second, double fraction);

/// "#1f77b4".
std::string hex(Pixel colour);

struct Range {
  double low = 0;
  double high = 1;

  /// Widened to hold `value`, unless that is not finite.
  [[nodiscard]] Range with(double value) const;

  /// Widened at each end by a fraction of its length.
  [[nodiscard]] Range padded(double fraction) const;
  [[nodiscard]] Range symmetric() const;
};

/// Of the finite values, leaving out the fraction `trim` at each end. It is never empty.
Range range_of(std::span<const double> values, double trim = 0);
Range range_of(std::span<const float> values, double trim = 0);

/// Values beyond the range take the colours of its ends.
struct ColourScale {
  ColourMap map = viridis();
  Range range = {};
  std::string label = {};
  Pixel missing = pale_grey;  ///< for NaN

  [[nodiscard]] Pixel operator()(double value) const;
};

}  // namespace semcortex::drawing
