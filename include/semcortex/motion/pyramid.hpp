#pragma once

#include <array>
#include <string>
#include <vector>

#include "semcortex/core/index.hpp"

namespace semcortex::motion {

/// One spatial frequency, on a square grid of positions about the image's centre. Lengths are in image sides.
struct Scale {
  double cycles_per_image = 0;
  Index grid_side = 1;
  double spacing_in_sigmas = 0;

  [[nodiscard]] double sigma() const;
  [[nodiscard]] double centre(Index place) const;
};

using Pyramid = std::vector<Scale>;

/// The 2,139 filters behind the total motion energy of Huth et al. 2012.
Pyramid pyramid_2139();
/// The 6,555 filters of the same laboratory's later work.
Pyramid pyramid_6555();

inline constexpr std::array temporal_frequencies_hz{0.0, 2.0, 4.0};

/// At each position: 8 directions at 2 and 4 Hz, 4 orientations at 0 Hz, and a plain Gaussian at each rate.
inline constexpr Index filters_per_position = 23;

struct Filter {
  double x = 0;  ///< From the left edge.
  double y = 0;  ///< From the top edge.
  double sigma = 0;
  double cycles_per_image = 0;  ///< 0 for a plain Gaussian.
  double hertz = 0;
  double direction_degrees = 0;  ///< Of the preferred drift: 0 is rightwards and 90 upwards.
  Index position = 0;            ///< Counted over scales, then x, then y.
  Index kind = 0;                ///< Which of its position's filters it is.
};

/// In the order of the feature columns, which is pymoten's.
std::vector<Filter> filters_of(const Pyramid& pyramid);

/// "x0.5_y0.3_sigma0.05_sf12_tf2_dir45".
std::string name_of(const Filter& filter);

}  // namespace semcortex::motion
