#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "semcortex/core/image.hpp"

namespace semcortex::vision {

inline constexpr Index orientations = 8;
inline constexpr Index bins_across = 4;
inline constexpr Index spatial_bins = bins_across * bins_across;

/// Rows given to these kernels are read and written in whole multiples of this many floats.
inline constexpr Index row_multiple = 64;

/// Hue, saturation and value on 0..1, in three runs that start `stride` apart.
void to_hsv(std::span<const Pixel> pixels, float* out, Index stride);

/// out[i] = the sum over k of taps[k] * rows[k][i].
void blend_rows(std::span<const float> taps, const float* const* rows, float* out, Index length);

/// Shares each gradient's magnitude between its two nearest orientations. Writes length x 8 values.
void bin_gradients(const float* along_x, const float* along_y, float* out, Index length);

/// Weighs the 16 spatial bins, then normalises, clips and normalises them into 128 bytes.
/// Returns their sum before normalising.
float finish_histogram(const std::array<const float*, spatial_bins>& bins,
                       const std::array<float, spatial_bins>& weights, std::uint8_t* out);

}  // namespace semcortex::vision
