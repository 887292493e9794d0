#include <fmt/format.h>

#include <cmath>

#include "semcortex/drawing/plot.hpp"

namespace semcortex::drawing {
namespace {

std::string power_of_ten(int exponent) {
  constexpr std::array raised{"⁰", "¹", "²", "³", "⁴", "⁵", "⁶", "⁷", "⁸", "⁹"};
  std::string text = "10";
  for (const char digit : std::to_string(exponent)) text += digit == '-' ? "⁻" : raised[digit - '0'];
  return text;
}

int leading_place(double value) { return static_cast<int>(std::floor(std::log10(value) + 1e-9)); }

/// With the digits that tell apart multiples of `step` up to `largest`.
std::string tick_text(double value, double step, double largest) {
  const int exponent = leading_place(largest);
  if (exponent > -5 && exponent < 6) return fixed(value, std::max(0, -leading_place(step)));
  if (value == 0) return "0";
  return fixed(value / std::pow(10, exponent), exponent - leading_place(step)) + "×" + power_of_ten(exponent);
}

Axis named_axis(std::span<const std::string> names, std::string label, Range range) {
  Axis axis{std::move(label), range};
  for (const std::string& name : names)
    axis.ticks.push_back({static_cast<double>(axis.ticks.size()), shortened(name, 11, 260)});
  return axis;
}

}  // namespace

std::vector<Tick> linear_ticks(Range range, Index most) {
  const auto [low, high] = std::minmax(range.low, range.high);
  const double largest = std::max(-low, high);
  const double least_step = (high - low) / static_cast<double>(std::max<Index>(most, 2));
  if (!std::isnormal(least_step) || least_step < 1e-14 * largest) return {};
  const double unit = std::pow(10, leading_place(least_step));
  const double ratio = least_step / unit - 1e-9;
  const double step = unit * (ratio <= 1 ? 1 : ratio <= 2 ? 2 : ratio <= 5 ? 5 : 10);
  std::vector<Tick> ticks;
  for (auto i = std::llround(std::ceil(low / step - 1e-9)); static_cast<double>(i) <= high / step + 1e-9;
       ++i) {
    const double value = static_cast<double>(i) * step;
    ticks.push_back({value, tick_text(value, step, largest)});
  }
  return ticks.size() < 2 ? linear_ticks(range, most + 1) : ticks;
}

std::vector<Tick> log_ticks(Range range, Index most) {
  if (!(range.low > 0) || !std::isfinite(range.high)) return {};
  const int first = -leading_place(1 / range.low);
  const int last = leading_place(range.high);
  if (last <= first) return linear_ticks(range, std::min<Index>(most, 4));
  const auto stride = static_cast<int>(divide_up(last - first + 1, std::max<Index>(most, 2)));
  std::vector<Tick> ticks;
  for (int exponent = first; exponent <= last; exponent += stride) {
    const double value = std::pow(10, exponent);
    ticks.push_back(
        {value, first >= -2 && last <= 3 ? fixed(value, std::max(0, -exponent)) : power_of_ten(exponent)});
  }
  return ticks;
}

Axis x_categories(std::span<const std::string> names, std::string label) {
  return named_axis(names, std::move(label), {-0.5, static_cast<double>(names.size()) - 0.5});
}

Axis y_categories(std::span<const std::string> names, std::string label) {
  return named_axis(names, std::move(label), {static_cast<double>(names.size()) - 0.5, -0.5});
}

}  // namespace semcortex::drawing
