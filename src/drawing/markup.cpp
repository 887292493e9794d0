#include "semcortex/drawing/markup.hpp"

#include <fmt/format.h>
#include <utf8proc.h>

#include <boost/beast/core/detail/base64.hpp>
#include <cmath>

namespace semcortex::drawing {
namespace {

constexpr std::int32_t replacement_character = 0xFFFD;

// In thousandths of the font's size, from the space to the tilde.
constexpr std::array<short, 95> ascii_widths{
    278, 278, 355, 556, 556, 889, 667, 191, 333, 333, 389, 584, 278, 333,  278, 278, 556, 556, 556,
    556, 556, 556, 556, 556, 556, 556, 278, 278, 584, 584, 584, 556, 1015, 667, 667, 722, 722, 667,
    611, 778, 722, 278, 500, 667, 556, 833, 722, 778, 667, 778, 722, 667,  611, 722, 667, 944, 667,
    667, 611, 278, 278, 278, 469, 556, 333, 556, 556, 500, 556, 556, 278,  556, 556, 222, 222, 500,
    222, 833, 556, 556, 556, 556, 333, 500, 278, 556, 500, 722, 500, 500,  500, 334, 260, 334, 584};

/// Calls `visit` with each character and its bytes. What XML cannot hold becomes the replacement character.
template <class Visit>
void for_each_character(std::string_view text, Visit visit) {
  while (!text.empty()) {
    std::int32_t code = 0;
    const auto length =
        utf8proc_iterate(reinterpret_cast<const std::uint8_t*>(text.data()), std::ssize(text), &code);
    const bool allowed =
        length > 0 && (code >= ' ' || code == '\n' || code == '\t') && code != 0xFFFE && code != 0xFFFF;
    visit(allowed ? code : replacement_character, allowed ? text.substr(0, length) : "\uFFFD");
    text.remove_prefix(std::max<Index>(length, 1));
  }
}

double character_width(std::int32_t code) {
  if (code >= ' ' && code <= '~') return ascii_widths[code - ' '] / 1000.0;
  if (code == U'…') return 1;
  return std::min(1.0, 0.62 * utf8proc_charwidth(code));
}

}  // namespace

std::string escaped(std::string_view text) {
  std::string safe;
  safe.reserve(text.size());
  for_each_character(text, [&](std::int32_t code, std::string_view bytes) {
    const bool special = code == '&' || code == '<' || code == '>' || code == '"' || code == '\'';
    if (special) {
      safe += fmt::format("&#{};", code);
    } else {
      safe += bytes;
    }
  });
  return safe;
}

std::string base64(std::span<const std::byte> bytes) {
  namespace codec = boost::beast::detail::base64;
  std::string text(codec::encoded_size(bytes.size()), '\0');
  codec::encode(text.data(), bytes.data(), bytes.size());
  return text;
}

std::string fixed(double value, int decimals) {
  if (std::isnan(value)) return "n/a";
  const std::string digits = std::isinf(value) ? "∞" : fmt::format("{:.{}f}", std::abs(value), decimals);
  return value < 0 && digits.find_first_not_of("0.") != std::string::npos ? "−" + digits : digits;
}

double text_width(std::string_view text, double size) {
  double width = 0;
  for_each_character(text, [&](std::int32_t code, std::string_view) { width += character_width(code); });
  return width * size;
}

std::string shortened(std::string_view text, double size, double width) {
  if (text_width(text, size) <= width) return std::string(text);
  std::string kept;
  double used = size;
  for_each_character(text, [&](std::int32_t code, std::string_view bytes) {
    used += character_width(code) * size;
    if (used <= width) kept += bytes;
  });
  return kept + "…";
}

}  // namespace semcortex::drawing
