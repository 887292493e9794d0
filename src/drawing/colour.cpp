#include "semcortex/drawing/colour.hpp"

#include <fmt/format.h>

#include <cmath>

namespace semcortex::drawing {
namespace {

// Samples of viridis and inferno, by Nathaniel Smith, Stefan van der Walt and Eric Firing (CC0).
constexpr std::array<Pixel, 17> viridis_stops{{{68, 1, 84},
                                               {72, 24, 106},
                                               {71, 45, 123},
                                               {66, 64, 134},
                                               {59, 82, 139},
                                               {51, 99, 141},
                                               {44, 114, 142},
                                               {38, 130, 142},
                                               {33, 145, 140},
                                               {31, 160, 136},
                                               {40, 174, 128},
                                               {63, 188, 115},
                                               {94, 201, 98},
                                               {132, 212, 75},
                                               {173, 220, 48},
                                               {216, 226, 25},
                                               {253, 231, 37}}};
constexpr std::array<Pixel, 17> inferno_stops{{{0, 0, 4},
                                               {11, 7, 36},
                                               {33, 12, 74},
                                               {61, 9, 101},
                                               {87, 16, 110},
                                               {113, 25, 110},
                                               {138, 34, 106},
                                               {163, 44, 97},
                                               {188, 55, 84},
                                               {210, 70, 68},
                                               {228, 90, 49},
                                               {241, 115, 29},
                                               {249, 142, 9},
                                               {252, 172, 17},
                                               {249, 203, 53},
                                               {242, 234, 105},
                                               {252, 255, 164}}};

// Equal steps of Oklab lightness, from 0.97 in the middle to 0.40 at hues of 258 and 28 degrees.
constexpr std::array<Pixel, 17> blue_red_stops{{{13, 68, 142},
                                                {33, 89, 168},
                                                {56, 110, 190},
                                                {81, 132, 208},
                                                {110, 155, 222},
                                                {141, 178, 233},
                                                {174, 200, 240},
                                                {209, 223, 243},
                                                {245, 245, 245},
                                                {242, 214, 210},
                                                {237, 184, 176},
                                                {227, 154, 144},
                                                {214, 126, 115},
                                                {197, 99, 88},
                                                {177, 74, 64},
                                                {154, 51, 43},
                                                {129, 30, 25}}};

// Masataka Okabe and Kei Ito's palette, with grey for black.
constexpr std::array<Pixel, 8> category_colours{{{0, 114, 178},
                                                 {230, 159, 0},
                                                 {0, 158, 115},
                                                 {204, 121, 167},
                                                 {86, 180, 233},
                                                 {213, 94, 0},
                                                 {240, 228, 66},
                                                 {110, 110, 110}}};

template <class T>
Range trimmed_range(std::span<const T> values, double trim) {
  std::vector<T> finite;
  finite.reserve(values.size());
  std::ranges::copy_if(values, std::back_inserter(finite), [](T value) { return std::isfinite(value); });
  if (finite.empty()) return {};
  const auto skipped = static_cast<Index>(trim * static_cast<double>(finite.size() - 1));
  const auto ranked = [&](Index rank) {
    std::ranges::nth_element(finite, finite.begin() + rank);
    return static_cast<double>(finite[rank]);
  };
  const auto [least, most] = std::ranges::minmax(finite);
  Range range =
      skipped == 0 ? Range{least, most} : Range{ranked(skipped), ranked(std::ssize(finite) - 1 - skipped)};
  if (range.high <= range.low) range = {least, most};
  if (range.high - range.low > 1e-12 * std::abs(range.high)) return range;
  const double margin = range.low == 0 ? 1 : std::abs(range.low) / 10;
  return {range.low - margin, range.high + margin};
}

}  // namespace

ColourMap viridis() { return viridis_stops; }
ColourMap inferno() { return inferno_stops; }
ColourMap blue_red() { return blue_red_stops; }

Pixel category_colour(Index category) { return category_colours[category % std::ssize(category_colours)]; }

Pixel blend(Pixel first, Pixel second, double fraction) {
  const int weight = static_cast<int>(fraction * 256);
  const auto channel = [&](int i) {
    return static_cast<std::uint8_t>((first[i] * (256 - weight) + second[i] * weight + 128) / 256);
  };
  return {channel(0), channel(1), channel(2)};
}

std::string hex(Pixel colour) {
  constexpr std::string_view digits = "0123456789abcdef";
  std::string text = "#";
  for (const std::uint8_t level : colour) text.append({digits[level / 16], digits[level % 16]});
  return text;
}

Range Range::with(double value) const {
  return std::isfinite(value) ? Range{std::min(low, value), std::max(high, value)} : *this;
}

Range Range::padded(double fraction) const {
  return {low - fraction * (high - low), high + fraction * (high - low)};
}

Range Range::symmetric() const { return with(-low).with(-high); }

Range range_of(std::span<const double> values, double trim) { return trimmed_range(values, trim); }
Range range_of(std::span<const float> values, double trim) { return trimmed_range(values, trim); }

Pixel ColourScale::operator()(double value) const {
  const double fraction = (value - range.low) / (range.high - range.low);
  if (std::isnan(fraction)) return missing;
  const double place = std::clamp(fraction, 0.0, 1.0) * static_cast<double>(map.size() - 1);
  const Index stop = std::min(static_cast<Index>(place), std::ssize(map) - 2);
  return blend(map[stop], map[stop + 1], place - static_cast<double>(stop));
}

}  // namespace semcortex::drawing
