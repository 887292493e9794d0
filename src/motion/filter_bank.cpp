#include "semcortex/motion/filter_bank.hpp"

#include <cmath>
#include <complex>
#include <numbers>

#include "semcortex/motion/frames.hpp"

namespace semcortex::motion {
namespace {

using Complex = std::complex<double>;

/// pymoten's limit. Where a fine filter sees a blank surface, its rim is much of its output.
constexpr double faintest_weight = 0.001;

Complex gabor(double offset, double sigma, double frequency) {
  return std::polar(std::exp(-offset * offset / (2 * sigma * sigma)),
                    2 * std::numbers::pi * frequency * offset);
}

/// A pixel's factors along one axis.
struct AxisWaves {
  double plain = 0;
  Complex straight;
  Complex diagonal;
};

/// The first and last pixels' centres are at 0 and 1.
std::vector<AxisWaves> waves_along_axis(const Scale& scale, Index place) {
  std::vector<AxisWaves> waves;
  for (Index pixel = 0; pixel < frame_side; ++pixel) {
    const double offset = static_cast<double>(pixel) / (frame_side - 1) - scale.centre(place);
    const Complex straight = gabor(offset, scale.sigma(), scale.cycles_per_image);
    waves.push_back({std::abs(straight), straight,
                     gabor(offset, scale.sigma(), scale.cycles_per_image / std::numbers::sqrt2)});
  }
  return waves;
}

/// The waves run along -x, y - x, y and y + x, with y downwards.
std::array<float, signals_per_position> weights_at(const AxisWaves& x, const AxisWaves& y) {
  const std::array waves{std::conj(x.straight) * y.plain, std::conj(x.diagonal) * y.diagonal,
                         x.plain * y.straight, x.diagonal * y.diagonal, Complex(x.plain * y.plain)};
  std::array<float, signals_per_position> weights{};
  for (std::size_t signal = 0; signal < weights.size(); ++signal) {
    const Complex wave = waves[signal / 2];
    if (std::abs(wave.real()) + std::abs(wave.imag()) > faintest_weight)
      weights[signal] = static_cast<float>(signal % 2 == 0 ? wave.real() : wave.imag());
  }
  return weights;
}

SpatialTaps spatial_taps(const std::vector<AxisWaves>& across, const std::vector<AxisWaves>& down) {
  SpatialTaps taps;
  for (Index y = 0; y < frame_side; ++y)
    for (Index x = 0; x < frame_side; ++x)
      if (across[x].plain * down[y].plain * std::numbers::sqrt2 > faintest_weight)
        taps.push_back({static_cast<std::int32_t>(y * frame_side + x), weights_at(across[x], down[y])});
  return taps;
}

}  // namespace

FilterBank::FilterBank(const Pyramid& pyramid) : filters(filters_of(pyramid)) {
  for (const Scale& scale : pyramid) {
    std::vector<std::vector<AxisWaves>> axes(scale.grid_side);
    for (Index place = 0; place < scale.grid_side; ++place) axes[place] = waves_along_axis(scale, place);
    for (const auto& across : axes)
      for (const auto& down : axes) positions.push_back(spatial_taps(across, down));
  }
}

Index window_frames(double frames_per_second) { return static_cast<Index>(frames_per_second * 2 / 3 + 1e-9); }

TemporalTaps temporal_taps(double frames_per_second) {
  const Index frames = window_frames(frames_per_second);
  const double seconds = static_cast<double>(frames) / frames_per_second;
  TemporalTaps taps;
  for (std::int32_t frame = 0; frame < frames; ++frame) {
    const double age = static_cast<double>(frames - 1 - frame) / frames_per_second - seconds / 2;
    const std::complex<float> slow(gabor(age, 0.3 * seconds, temporal_frequencies_hz[1]));
    const std::complex<float> fast(gabor(age, 0.3 * seconds, temporal_frequencies_hz[2]));
    taps.push_back({frame, {slow.real(), slow.imag(), std::abs(slow), fast.real(), fast.imag()}});
  }
  return taps;
}

}  // namespace semcortex::motion
