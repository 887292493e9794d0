#pragma once

#include <cstdint>
#include <span>

#include "semcortex/motion/filter_bank.hpp"

// Every kernel works on `lanes` frames at once, which lie side by side in memory. Filtering in space or in
// time is then the same weighted sum of vectors.
namespace semcortex::motion {

inline constexpr Index lanes = 16;

/// Where `log_energies` puts each of a position's filters.
constexpr Index kind_of(Index orientation, Index rate, bool rightwards_or_up) {
  return 5 * orientation + (rate == 0 ? 0 : 2 * rate - (rightwards_or_up ? 0 : 1));
}
constexpr Index plain_kind_of(Index rate) { return 5 * orientation_count + rate; }

inline constexpr std::int32_t white_luminance = 1 << 30;

/// Turns luminances into CIE L*. Their number is a multiple of `lanes`.
void to_lightness(std::span<const std::int32_t> luminances, float* out);

/// Filters frames, which are pixels x lanes, into a position's signals.
void filter_in_space(const float* frames, const SpatialTaps& taps, float* signals, Index out_stride);

/// Filters a position's signals in time, and gives log(amplitude + 1e-5) of each kind for `frames` frames.
void log_energies(const float* signals, Index in_stride, const TemporalTaps& taps, Index frames, float* out,
                  Index out_stride);

/// out = the rounded, weighted sum of consecutive rows of bytes, each as long as `out`.
void blend_rows(const std::uint8_t* rows, std::span<const float> weights, std::span<std::uint8_t> out);

}  // namespace semcortex::motion
