#pragma once

#include <cstdint>
#include <limits>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "semcortex/core/index.hpp"

namespace semcortex::features {

using WordId = std::uint32_t;
inline constexpr WordId no_word = std::numeric_limits<WordId>::max();

/// A stretch of a text. An empty one marks the end of a sentence.
struct Token {
  std::uint32_t start;
  std::uint32_t length;
};

/// Tokens and the text they point into, which stays readable for `padding` bytes after each token.
struct Tokens {
  static constexpr Index padding = 16;
  const char* text = nullptr;
  std::span<const Token> tokens;
};

/// Numbers words in order of first appearance. Short words live in the hash table's own slots, so that
/// looking one up touches a single cache line.
class Vocabulary {
 public:
  WordId add(std::string_view word);

  /// The same for many words at once, several times faster. An empty token gives `no_word`.
  void add(const Tokens& batch, std::span<WordId> ids);

  /// `no_word` if it is absent.
  [[nodiscard]] WordId find(std::string_view word) const;

  [[nodiscard]] std::string_view word(Index id) const {
    return std::string_view(spellings_).substr(starts_[id], starts_[id + 1] - starts_[id]);
  }
  [[nodiscard]] Index size() const { return std::ssize(starts_) - 1; }

  /// Every word in order, with nothing between them.
  [[nodiscard]] std::string_view spellings() const { return spellings_; }

 private:
  /// A short word's bytes and length, or a long word's digest.
  struct Slot {
    std::uint64_t head = 0;
    std::uint32_t tail = 0;
    WordId id = no_word;
  };

  static Slot key_of(std::string_view word);
  static Slot key_of_padded(std::string_view word);
  [[nodiscard]] std::size_t home_of(const Slot& key) const;
  [[nodiscard]] std::size_t place_of(const Slot& key, std::string_view word) const;
  WordId insert(Slot key, std::string_view word);
  void grow();

  int shift_ = 64 - 8;
  std::vector<Slot> slots_ = std::vector<Slot>(256);
  std::string spellings_;
  std::vector<Index> starts_{0};
};

}  // namespace semcortex::features
