#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "semcortex/core/error.hpp"
#include "semcortex/core/text.hpp"
#include "semcortex/io/matrix_source.hpp"

namespace semcortex::cli {

/// NAME=VALUE. Names become parts of file and dataset names, so they may not hold a slash.
template <class T>
struct Named {
  std::string name;
  T value;
};

/// A number of bytes, typed as 512M, 4G or 1.5GB.
struct ByteCount {
  Index bytes = 0;
};

/// What a value comes to once it is parsed.
struct Resolved {
  std::vector<std::string> words;  ///< as it could be typed again from any folder
  std::vector<double> numbers;     ///< for range checks
  std::vector<io::Path> files;     ///< for digests
};

/// Specialise with `static constexpr std::array names{"a", "b"}`, in the enumerators' order, to make an enum
/// an option's type.
template <class Enum>
struct Choices;

/// How one word is read: `parse` throws InputError, and takes relative paths from `folder`.
/// Specialise it for a type of your own.
template <class T>
struct Value;

/// The kinds of value that values.cpp reads.
template <class T>
struct PlainValue {
  static std::string placeholder();
  static T parse(std::string_view word, const io::Path& folder);
  static void resolve(const T& value, Resolved& resolved);
};

template <class T>
concept Plain = std::is_same_v<T, bool> || std::is_same_v<T, Index> || std::is_same_v<T, double> ||
                std::is_same_v<T, std::string> || std::is_same_v<T, ByteCount> ||
                std::is_same_v<T, io::Path> || std::is_same_v<T, io::MatrixSource>;

template <Plain T>
struct Value<T> : PlainValue<T> {};

std::string list_choices(std::span<const char* const> names);
std::size_t parse_choice(std::string_view word, std::span<const char* const> names);
std::pair<std::string, std::string_view> split_named(std::string_view word, const std::string& placeholder);

template <class Enum>
std::string name_of(Enum value) {
  return Choices<Enum>::names[static_cast<std::size_t>(value)];
}

template <class Enum>
  requires std::is_enum_v<Enum>
struct Value<Enum> {
  static std::string placeholder() { return list_choices(Choices<Enum>::names); }
  static Enum parse(std::string_view word, const io::Path& /*folder*/) {
    return static_cast<Enum>(parse_choice(word, Choices<Enum>::names));
  }
  static void resolve(Enum value, Resolved& resolved) { resolved.words.push_back(name_of(value)); }
};

template <class T>
struct Value<Named<T>> {
  static std::string placeholder() { return "NAME=" + Value<T>::placeholder(); }
  static Named<T> parse(std::string_view word, const io::Path& folder) {
    auto [name, rest] = split_named(word, placeholder());
    return {std::move(name), Value<T>::parse(rest, folder)};
  }
  static void resolve(const Named<T>& named, Resolved& resolved) {
    Value<T>::resolve(named.value, resolved);
    resolved.words.back().insert(0, named.name + "=");
  }
};

template <class T>
struct Value<std::optional<T>> {
  static std::string placeholder() { return Value<T>::placeholder(); }
  static T parse(std::string_view word, const io::Path& folder) { return Value<T>::parse(word, folder); }
  static void resolve(const std::optional<T>& value, Resolved& resolved) {
    if (value) Value<T>::resolve(*value, resolved);
  }
};

}  // namespace semcortex::cli
