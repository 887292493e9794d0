#pragma once

#include <cstddef>
#include <cstring>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "semcortex/core/error.hpp"
#include "semcortex/core/index.hpp"

// Plain values as bytes, for messages and checkpoints within one build of the program.
namespace semcortex {

inline std::span<const std::byte> bytes_of(std::string_view text) { return std::as_bytes(std::span(text)); }

inline std::string_view text_of(std::span<const std::byte> bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

template <class T>
std::string packed(const std::vector<T>& values) {
  return std::string(text_of(std::as_bytes(std::span(values))));
}

template <class T>
std::vector<T> unpacked(std::string_view bytes) {
  std::vector<T> values(bytes.size() / sizeof(T));
  if (!values.empty())
    std::memcpy(static_cast<void*>(values.data()), bytes.data(), values.size() * sizeof(T));
  return values;
}

/// Appends a piece and its length, for take_piece.
inline void append_piece(std::string& pieces, std::string_view piece) {
  pieces += packed(std::vector{piece.size()});
  pieces += piece;
}

inline std::string_view take_piece(std::string_view& pieces) {
  const std::size_t size = unpacked<std::size_t>(pieces.substr(0, sizeof(std::size_t))).at(0);
  const std::string_view piece = pieces.substr(sizeof(size), size);
  pieces.remove_prefix(sizeof(size) + piece.size());
  return piece;
}

}  // namespace semcortex
