#include "semcortex/core/text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstring>

namespace semcortex {
namespace {

Index edit_distance(std::string_view from, std::string_view to) {
  std::vector<Index> row = sequence(std::ssize(to) + 1);
  for (const char letter : from) {
    Index diagonal = row[0]++;
    for (std::size_t j = 1; j < row.size(); ++j) {
      const Index replaced = diagonal + (letter == to[j - 1] ? 0 : 1);
      diagonal = row[j];
      row[j] = std::min({replaced, row[j] + 1, row[j - 1] + 1});
    }
  }
  return row.back();
}

}  // namespace

std::string_view trimmed(std::string_view text) {
  const auto is_visible = [](char byte) { return static_cast<signed char>(byte) > ' '; };
  if (text.empty() || (is_visible(text.front()) && is_visible(text.back()))) return text;
  static constexpr std::array<std::string_view, 5> spaces{" ", "\t", "\r", "\n", "\u00a0"};
  for (std::size_t before = std::string_view::npos; text.size() != before;) {
    before = text.size();
    for (const std::string_view space : spaces) {
      if (text.starts_with(space)) text.remove_prefix(space.size());
      if (text.ends_with(space)) text.remove_suffix(space.size());
    }
  }
  return text;
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) {
    if (letter >= 'A' && letter <= 'Z') letter += 'a' - 'A';
  }
  return lower;
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> pieces;
  while (true) {
    const std::size_t end = text.find(separator);
    pieces.push_back(text.substr(0, end));
    if (end == std::string_view::npos) return pieces;
    text.remove_prefix(end + 1);
  }
}

std::optional<double> to_number(std::string_view text) {
  if (text.starts_with('+')) text.remove_prefix(1);
  double value = 0;
  const char* const end = text.data() + text.size();
  const auto [stop, fault] = std::from_chars(text.data(), end, value);
  if (fault != std::errc() || stop != end) return std::nullopt;
  return value;
}

std::optional<Index> to_integer(std::string_view text) {
  const std::optional<double> value = to_number(text);
  if (!value || std::floor(*value) != *value || std::abs(*value) >= 0x1p53) return std::nullopt;
  return static_cast<Index>(*value);
}

std::string some_of(std::span<const std::string> names, Index most) {
  if (std::ssize(names) <= most + 1) return fmt::format("{}", fmt::join(names, ", "));
  return fmt::format("{} and {} more", fmt::join(names.first(most), ", "), std::ssize(names) - most);
}

std::string describe_shape(const Shape& shape) { return fmt::format("{}", fmt::join(shape, " x ")); }

std::string describe_bytes(Index bytes) {
  auto size = static_cast<double>(bytes) / 1024;
  for (const char* unit : {"kB", "MB", "GB"}) {
    if (size < 1024) return fmt::format("{:.1f} {}", size, unit);
    size /= 1024;
  }
  return fmt::format("{:.1f} TB", size);
}

std::vector<std::string> nearest_names(std::string_view word, std::span<const std::string> candidates,
                                       Index most) {
  const Index allowed = std::max<Index>(2, std::ssize(word) / 3);
  std::vector<std::pair<Index, std::string_view>> near;
  for (const std::string& candidate : candidates) {
    if (std::abs(std::ssize(candidate) - std::ssize(word)) > allowed) continue;
    const Index edits = edit_distance(lower_case(word), lower_case(candidate));
    if (edits <= allowed) near.emplace_back(edits, candidate);
  }
  std::sort(near.begin(), near.end());
  std::vector<std::string> names;
  for (Index i = 0; i < std::min(most, std::ssize(near)); ++i) names.emplace_back(near[i].second);
  return names;
}

bool natural_less(const std::string& left, const std::string& right) {
  return strverscmp(left.c_str(), right.c_str()) < 0;
}

}  // namespace semcortex
