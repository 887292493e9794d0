#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "semcortex/core/index.hpp"

// Every kernel works on `lanes` frames at once, which lie side by side in memory. Filtering along x, y or
// time is then the same weighted sum of vectors.
namespace semcortex::motion {

inline constexpr Index lanes = 16;
inline constexpr Index orientation_count = 4;

/// Five filters along one axis that share a Gaussian envelope. In space the waves have the scale's frequency
/// and that over root 2, for the diagonals. In time they have 2 and 4 Hz.
enum Wave : Index { cos_first, sin_first, envelope, cos_second, sin_second, wave_count };

struct Taps {
  Index first = 0;
  std::vector<std::array<float, wave_count>> weights;
};

/// What space leaves of a position: a cosine and a sine for each orientation, then the plain Gaussian.
inline constexpr Index signals_per_position = 2 * orientation_count + 1;

/// Where `log_energies` puts each of a position's filters.
constexpr Index kind_of(Index orientation, Index rate, bool rightwards_or_up) {
  return 5 * orientation + (rate == 0 ? 0 : 2 * rate - (rightwards_or_up ? 0 : 1));
}
constexpr Index plain_kind_of(Index rate) { return 5 * orientation_count + rate; }

inline constexpr std::int32_t white_luminance = 1 << 30;

/// Turns luminances into CIE L*. Their number is a multiple of `lanes`.
void to_lightness(std::span<const std::int32_t> luminances, float* out);

/// Filters one line of pixels at each centre. Wave w of centre c goes to out + (c * wave_count + w) * stride.
void filter_across(const float* line, std::span<const Taps> centres, float* out, Index stride);

/// Filters one centre's five columns, which are `in_stride` apart, into a position's signals.
void filter_down(const float* columns, Index in_stride, const Taps& taps, float* signals, Index out_stride);

/// Filters a position's signals in time, and gives log(amplitude + 1e-5) of each kind for `frames` frames.
void log_energies(const float* signals, Index in_stride, const Taps& taps, Index frames, float* out,
                  Index out_stride);

/// out = the rounded, weighted sum of consecutive rows of bytes, each as long as `out`.
void blend_rows(const std::uint8_t* rows, std::span<const float> weights, std::span<std::uint8_t> out);

}  // namespace semcortex::motion
