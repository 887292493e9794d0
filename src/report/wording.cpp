#include "semcortex/report/wording.hpp"

#include <fmt/format.h>

#include <cmath>

#include "semcortex/drawing/markup.hpp"

namespace semcortex::report {

std::string grouped(double count) {
  std::string digits = drawing::fixed(count, 0);
  if (count > 0 && std::isfinite(count))
    for (Index place = std::ssize(digits) - 3; place > 0; place -= 3) digits.insert(place, ",");
  return digits;
}

std::string counted(double count, std::string_view noun, std::string_view plural) {
  const bool regular = count != 1 && plural.empty();
  return fmt::format("{} {}{}", grouped(count), count == 1 || regular ? noun : plural, regular ? "s" : "");
}

std::string listed(std::span<const std::string> names) {
  std::string text;
  for (std::size_t i = 0; i < names.size(); ++i)
    text += (i == 0 ? "" : i + 1 == names.size() ? " and " : ", ") + names[i];
  return text;
}

std::string p_text(double p) {
  if (std::isnan(p)) return "n/a";
  return p > 0 && p < 9.95e-5
             ? fmt::format("{:.1e}", p)
             : drawing::fixed(p,
                              p > 0 && p < 0.1 ? 1 - static_cast<int>(std::floor(std::log10(p * 1.005))) : 2);
}

}  // namespace semcortex::report
