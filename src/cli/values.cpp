#include "semcortex/cli/values.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>

namespace semcortex::cli {
namespace {

bool parse_switch(std::string_view word) {
  const std::string lower = lower_case(word);
  if (lower == "true" || lower == "yes" || lower == "on" || lower == "1") return true;
  if (lower == "false" || lower == "no" || lower == "off" || lower == "0") return false;
  throw InputError("\"{}\" is neither true nor false", word);
}

/// A bare number is megabytes, as in Slurm.
ByteCount parse_byte_count(std::string_view word) {
  const std::string lower = lower_case(word);
  const std::size_t unit_start = std::min(lower.find_first_of("kmgtb"), lower.size());
  const std::optional<double> number = to_number(trimmed(std::string_view(lower).substr(0, unit_start)));
  const std::string unit = unit_start == lower.size() ? "m" : lower.substr(unit_start);
  const std::string tail = unit.substr(1);
  const double bytes =
      std::ldexp(number.value_or(0), 10 * static_cast<int>(std::string_view("bkmgt").find(unit[0])));
  if (!(bytes >= 1 && bytes < 0x1p60) || !(tail.empty() || tail == "b" || tail == "ib")) {
    throw InputError("\"{}\" is not a size such as 512M or 4G", word);
  }
  return {static_cast<Index>(bytes)};
}

/// No shell sees the paths of a config file.
std::string with_home_expanded(std::string_view word) {
  const char* const home = std::getenv("HOME");
  return word.starts_with("~/") && home != nullptr ? home + std::string(word.substr(1)) : std::string(word);
}

io::Path from_anywhere(const io::Path& path) {
  if (path.empty()) return path;
  // ".." after a symbolic link is not the folder above it in the text.
  const bool climbs = std::find(path.begin(), path.end(), "..") != path.end();
  const io::Path whole = std::filesystem::absolute(path);
  const io::Path tidy =
      climbs ? std::filesystem::weakly_canonical(whole.parent_path()) / whole.filename() : whole;
  const io::Path normal = tidy.lexically_normal();
  return normal.has_filename() ? normal : normal.parent_path();
}

}  // namespace

template <class T>
std::string PlainValue<T>::placeholder() {
  if constexpr (std::is_same_v<T, Index>) return "N";
  if constexpr (std::is_same_v<T, double>) return "NUMBER";
  if constexpr (std::is_same_v<T, std::string>) return "TEXT";
  if constexpr (std::is_same_v<T, ByteCount>) return "SIZE";
  if constexpr (std::is_same_v<T, io::Path>) return "FILE";
  if constexpr (std::is_same_v<T, io::MatrixSource>) return "MATRIX";
  return "";
}

template <class T>
T PlainValue<T>::parse(std::string_view word, const io::Path& folder) {
  if (word.empty()) throw InputError("the value is empty");
  if constexpr (std::is_same_v<T, bool>) {
    return parse_switch(word);
  } else if constexpr (std::is_same_v<T, Index>) {
    if (const auto value = to_integer(word)) return *value;
    throw InputError("\"{}\" is not a whole number", word);
  } else if constexpr (std::is_same_v<T, double>) {
    if (const auto value = to_number(word); value && std::isfinite(*value)) return *value;
    throw InputError("\"{}\" is not a number such as 2.5", word);
  } else if constexpr (std::is_same_v<T, ByteCount>) {
    return parse_byte_count(word);
  } else if constexpr (std::is_same_v<T, io::Path>) {
    return folder / with_home_expanded(word);
  } else if constexpr (std::is_same_v<T, io::MatrixSource>) {
    return io::MatrixSource::parse(with_home_expanded(word), folder);
  } else {
    return std::string(word);
  }
}

template <class T>
void PlainValue<T>::resolve(const T& value, Resolved& resolved) {
  if constexpr (std::is_same_v<T, io::Path>) {
    resolved.files.push_back(from_anywhere(value));
    resolved.words.push_back(resolved.files.back().string());
  } else if constexpr (std::is_same_v<T, io::MatrixSource>) {
    resolved.files.push_back(from_anywhere(value.file));
    resolved.words.push_back(io::MatrixSource{resolved.files.back(), value.name, value.element}.describe());
  } else if constexpr (std::is_same_v<T, ByteCount>) {
    resolved.words.push_back(fmt::format("{}B", value.bytes));
  } else {
    resolved.words.push_back(fmt::format("{}", value));
    if constexpr (std::is_arithmetic_v<T>) resolved.numbers.push_back(static_cast<double>(value));
  }
}

template struct PlainValue<bool>;
template struct PlainValue<Index>;
template struct PlainValue<double>;
template struct PlainValue<std::string>;
template struct PlainValue<ByteCount>;
template struct PlainValue<io::Path>;
template struct PlainValue<io::MatrixSource>;

std::string list_choices(std::span<const char* const> names) {
  return fmt::format("{}", fmt::join(names, "|"));
}

std::size_t parse_choice(std::string_view word, std::span<const char* const> names) {
  const auto found =
      std::ranges::find_if(names, [&](const char* name) { return lower_case(word) == lower_case(name); });
  if (found == names.end()) throw InputError("\"{}\" is not one of {}", word, fmt::join(names, ", "));
  return found - names.begin();
}

std::pair<std::string, std::string_view> split_named(std::string_view word, const std::string& placeholder) {
  constexpr std::size_t longest_name = 100;
  const std::size_t equals = word.find('=');
  const std::string_view name = trimmed(word.substr(0, equals));
  if (equals == std::string_view::npos || name.empty())
    throw InputError("\"{}\" is not of the form {}", word, placeholder);
  const auto unfit = [](unsigned char letter) { return letter == '/' || letter < ' '; };
  if (std::ranges::any_of(name, unfit) || name.starts_with('.') || name.size() > longest_name) {
    throw InputError("\"{}\" cannot be a name: it must have no slash, no leading dot and at most {} bytes",
                     name, longest_name);
  }
  return {std::string(name), trimmed(word.substr(equals + 1))};
}

}  // namespace semcortex::cli
