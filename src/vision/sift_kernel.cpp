#include "vision/sift_kernel.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "vision/sift_kernel.cpp"
#include <hwy/foreach_target.h>  // Must come before highway.h.

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace semcortex::vision::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

using Floats = hn::CappedTag<float, 16>;
using BinFloats = hn::CappedTag<float, orientations>;

constexpr float epsilon = std::numeric_limits<float>::epsilon();
constexpr float negligible_square = 1e-8F;  // VLFeat takes the square root of anything less as 0.
constexpr Index histogram_length = spatial_bins * orientations;

void to_hsv(std::span<const Pixel> pixels, float* out, Index stride) {
  const Floats d;
  for (Index x = 0; x < std::ssize(pixels); ++x)
    for (Index channel = 0; channel < 3; ++channel) out[channel * stride + x] = pixels[x][channel];
  const auto one = Set(d, 1);
  const auto six = Set(d, 6);
  for (float* at = out; at < out + pixels.size(); at += Lanes(d)) {
    const auto red = LoadU(d, at);
    const auto green = LoadU(d, at + stride);
    const auto blue = LoadU(d, at + 2 * stride);
    const auto top = Max(Max(red, green), blue);
    const auto spread = top - Min(Min(red, green), blue);
    const auto divisor = Max(spread, one);
    auto sixths =
        IfThenElse(green == top, Set(d, 2) + (blue - red) / divisor, Set(d, 4) + (red - green) / divisor);
    sixths = IfThenElse(red == top, (green - blue) / divisor, sixths);
    StoreU(IfThenElse(sixths < Zero(d), sixths + six, sixths) / six, d, at);
    StoreU(spread / Max(top, one), d, at + stride);
    StoreU(top / Set(d, 255), d, at + 2 * stride);
  }
}

void blend_rows(std::span<const float> taps, const float* const* rows, float* out, Index length) {
  const Floats d;
  const auto lanes = static_cast<Index>(Lanes(d));
  for (Index at = 0; at < length; at += 4 * lanes) {
    auto first = Zero(d);
    auto second = first;
    auto third = first;
    auto fourth = first;
    for (std::size_t k = 0; k < taps.size(); ++k) {
      const auto tap = Set(d, taps[k]);
      const float* row = rows[k] + at;
      first = MulAdd(tap, LoadU(d, row), first);
      second = MulAdd(tap, LoadU(d, row + lanes), second);
      third = MulAdd(tap, LoadU(d, row + 2 * lanes), third);
      fourth = MulAdd(tap, LoadU(d, row + 3 * lanes), fourth);
    }
    StoreU(first, d, out + at);
    StoreU(second, d, out + at + lanes);
    StoreU(third, d, out + at + 2 * lanes);
    StoreU(fourth, d, out + at + 3 * lanes);
  }
}

/// The direction in eighths of a turn, from -4 to 4. It uses the same cubic for the arctangent as VLFeat,
/// because the true function would move descriptors by more than rounding.
HWY_INLINE hn::Vec<Floats> direction_of(hn::Vec<Floats> x, hn::Vec<Floats> y) {
  const Floats d;
  const auto height = Abs(y) + Set(d, epsilon);
  const auto ratio = (Abs(x) - height) / (Abs(x) + height);
  const auto radians = MulSub(Set(d, 0.1821F) * ratio, ratio, Set(d, 0.9675F)) * ratio;
  const auto in_quadrant = MulAdd(radians, Set(d, 4 / std::numbers::pi_v<float>), Set(d, 1));
  const auto in_half = IfThenElse(x < Zero(d), Set(d, 4) - in_quadrant, in_quadrant);
  return IfThenElse(y < Zero(d), Neg(in_half), in_half);
}

HWY_INLINE void share_between_orientations(float direction, float magnitude, float* out) {
  const BinFloats d;
  for (std::size_t bin = 0; bin < orientations; bin += Lanes(d)) {
    const auto apart = Abs(Iota(d, static_cast<float>(bin)) - Set(d, direction));
    const auto round_the_circle = Min(apart, Abs(Set(d, orientations) - apart));
    StoreU(Max(Set(d, 1) - round_the_circle, Zero(d)) * Set(d, magnitude), d, out + bin);
  }
}

void bin_gradients(const float* along_x, const float* along_y, float* out, Index length) {
  const Floats d;
  std::array<float, row_multiple> directions{};
  std::array<float, row_multiple> magnitudes{};
  for (Index first = 0; first < length; first += row_multiple) {
    for (std::size_t at = 0; at < row_multiple; at += Lanes(d)) {
      const auto x = LoadU(d, along_x + first + at);
      const auto y = LoadU(d, along_y + first + at);
      const auto square = MulAdd(x, x, y * y);
      StoreU(direction_of(x, y), d, &directions[at]);
      StoreU(IfThenZeroElse(square < Set(d, negligible_square), Sqrt(square)), d, &magnitudes[at]);
    }
    for (Index at = 0; at < std::min(row_multiple, length - first); ++at)
      share_between_orientations(directions[at], magnitudes[at], out + (first + at) * orientations);
  }
}

HWY_INLINE float inverse_length(hn::Vec<BinFloats> squares) {
  const float square = GetLane(SumOfLanes(BinFloats(), squares));
  return 1 / ((square < negligible_square ? 0 : std::sqrt(square)) + epsilon);
}

float finish_histogram(const std::array<const float*, spatial_bins>& bins,
                       const std::array<float, spatial_bins>& weights, std::uint8_t* out) {
  const BinFloats d;
  std::array<float, histogram_length> values;  // NOLINT(*-member-init): filled below, in the hottest loop.
  auto mass = Zero(d);
  auto squares = Zero(d);
  for (std::size_t at = 0; at < histogram_length; at += Lanes(d)) {
    const auto value =
        LoadU(d, bins[at / orientations] + at % orientations) * Set(d, weights[at / orientations]);
    mass += value;
    squares = MulAdd(value, value, squares);
    StoreU(value, d, &values[at]);
  }
  const auto to_unit = Set(d, inverse_length(squares));
  squares = Zero(d);
  for (std::size_t at = 0; at < histogram_length; at += Lanes(d)) {
    const auto value = Min(LoadU(d, &values[at]) * to_unit, Set(d, 0.2F));
    squares = MulAdd(value, value, squares);
    StoreU(value, d, &values[at]);
  }
  const auto to_bytes = Set(d, 512 * inverse_length(squares));
  const hn::Rebind<std::uint8_t, BinFloats> bytes;
  for (std::size_t at = 0; at < histogram_length; at += Lanes(d)) {
    const auto value = Min(LoadU(d, &values[at]) * to_bytes, Set(d, 255));
    StoreU(DemoteTo(bytes, ConvertTo(hn::RebindToSigned<BinFloats>(), value)), bytes, out + at);
  }
  return GetLane(SumOfLanes(d, mass));
}

}  // namespace semcortex::vision::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace semcortex::vision {

HWY_EXPORT(to_hsv);
HWY_EXPORT(blend_rows);
HWY_EXPORT(bin_gradients);
HWY_EXPORT(finish_histogram);

void to_hsv(std::span<const Pixel> pixels, float* out, Index stride) {
  HWY_DYNAMIC_DISPATCH(to_hsv)(pixels, out, stride);
}

void blend_rows(std::span<const float> taps, const float* const* rows, float* out, Index length) {
  HWY_DYNAMIC_DISPATCH(blend_rows)(taps, rows, out, length);
}

void bin_gradients(const float* along_x, const float* along_y, float* out, Index length) {
  HWY_DYNAMIC_DISPATCH(bin_gradients)(along_x, along_y, out, length);
}

float finish_histogram(const std::array<const float*, spatial_bins>& bins,
                       const std::array<float, spatial_bins>& weights, std::uint8_t* out) {
  return HWY_DYNAMIC_DISPATCH(finish_histogram)(bins, weights, out);
}

}  // namespace semcortex::vision
#endif
