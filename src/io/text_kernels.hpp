#pragma once

#include <cstdint>
#include <string_view>

#include "semcortex/features/vocabulary.hpp"

// Each kernel may write up to `text_slack` elements beyond its result.
namespace semcortex::io {

inline constexpr Index text_slack = 128;

/// A letter in lower case, a line end as \n, and any other ASCII character as a space.
constexpr char folded_ascii(char byte) {
  const auto lower = static_cast<char>(byte | 0x20);
  if (lower >= 'a' && lower <= 'z') return lower;
  return byte == '\n' || byte == '\r' ? '\n' : ' ';
}

/// Folds `text` up to its first byte that is not ASCII, and returns how many bytes that was.
Index fold_ascii(std::string_view text, char* out);

/// Finds the words and line ends of folded text, which is followed by `text_slack` spaces.
/// Returns their number.
Index split_folded(std::string_view folded, features::Token* tokens);

/// Copies `text` with its ASCII letters in lower case, notes where its tabs and line feeds are, and returns
/// their number.
Index lower_and_find_fields(std::string_view text, char* lowered, std::uint32_t* field_ends);

/// The length of the ASCII text that `text` starts with.
Index ascii_length(std::string_view text);

}  // namespace semcortex::io
