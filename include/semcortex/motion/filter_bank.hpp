#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "semcortex/motion/pyramid.hpp"

namespace semcortex::motion {

/// One input, and its weight in each of several filters.
template <std::size_t filters>
struct Tap {
  std::int32_t input = 0;
  std::array<float, filters> weights{};
};

inline constexpr Index orientation_count = 4;

/// A position's 23 filters share these parts in space: a cosine and a sine for each orientation, and then
/// the plain Gaussian.
inline constexpr Index signals_per_position = 2 * orientation_count + 1;
using SpatialTaps = std::vector<Tap<signals_per_position>>;

/// And these in time.
enum Wave : Index { cos_2hz, sin_2hz, envelope, cos_4hz, sin_4hz, wave_count };
using TemporalTaps = std::vector<Tap<wave_count>>;

/// A pyramid's filters, sampled at the pixels of a frame.
struct FilterBank {
  explicit FilterBank(const Pyramid& pyramid);

  std::vector<Filter> filters;
  std::vector<SpatialTaps> positions;
};

/// Two thirds of a second: 10 frames at 15 frames/s.
Index window_frames(double frames_per_second);

/// From the window's earliest frame to its latest.
TemporalTaps temporal_taps(double frames_per_second);

}  // namespace semcortex::motion
