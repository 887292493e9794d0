#include <utf8proc.h>

#include <cstdlib>

#include "io/text_kernels.hpp"
#include "io/tokeniser.hpp"

namespace semcortex::io {
namespace {

const utf8proc_uint8_t* code_units(std::string_view text) {
  return reinterpret_cast<const utf8proc_uint8_t*>(text.data());
}

/// First folds a chunk, so that all words are in lower case and all else is spaces and line ends.
class PlainTokeniser : public Tokeniser {
 public:
  features::Tokens split(std::string_view chunk) override {
    const std::size_t size = fold(chunk);
    make_room(tokens_, size + text_slack);
    const auto tokens = std::span(tokens_).first(split_folded({folded_.data(), size}, tokens_.data()));
    compose_marked_words(tokens, size);
    return {folded_.data(), tokens};
  }

 private:
  std::size_t fold(std::string_view rest) {
    make_room(folded_, rest.size() * 3 / 2 + text_slack);  // A lower-case letter can be a byte longer.
    marks_.clear();
    char* out = folded_.data();
    while (!rest.empty()) {
      const Index plain = fold_ascii(rest, out);
      rest.remove_prefix(plain);
      out += plain;
      while (!rest.empty() && (rest[0] & 0x80) != 0) out = fold_character(take_character(rest), out);
    }
    std::fill_n(out, text_slack, ' ');
    return out - folded_.data();
  }

  /// Accents and vowel signs are part of the word whose letter they follow.
  char* fold_character(std::int32_t code, char* out) {
    const utf8proc_category_t category = utf8proc_category(code);
    const bool letter = category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_LO;
    const bool mark = category >= UTF8PROC_CATEGORY_MN && category <= UTF8PROC_CATEGORY_ME &&
                      out != folded_.data() && out[-1] != ' ' && out[-1] != '\n';
    if (mark) marks_.push_back(out - folded_.data());
    if (!letter && !mark) code = ' ';
    if (category == UTF8PROC_CATEGORY_LU || category == UTF8PROC_CATEGORY_LT) code = utf8proc_tolower(code);
    return out + utf8proc_encode_char(code, reinterpret_cast<utf8proc_uint8_t*>(out));
  }

  /// Respells the words that have marks, from `end` on, so that e + acute is the same word as its one letter.
  void compose_marked_words(std::span<features::Token> tokens, std::size_t end) {
    auto token = tokens.begin();
    for (const Index mark : marks_) {
      while (token != tokens.end() && token->start + token->length <= mark) ++token;
      if (token == tokens.end() || token->start > mark) continue;
      const std::string word = folded_word({&folded_[token->start], token->length});
      make_room(folded_, end + word.size() + text_slack);
      *token++ = {static_cast<std::uint32_t>(end), static_cast<std::uint32_t>(word.size())};
      end += word.copy(&folded_[end], word.size());
    }
  }

  std::vector<char> folded_;
  std::vector<Index> marks_;
  std::vector<features::Token> tokens_;
};

}  // namespace

std::unique_ptr<Tokeniser> plain_tokeniser() { return std::make_unique<PlainTokeniser>(); }

std::int32_t take_character(std::string_view& text) {
  std::int32_t code = 0;
  const utf8proc_ssize_t length = utf8proc_iterate(code_units(text), std::ssize(text), &code);
  if (length < 0)
    throw TextFault(text.data(),
                    "invalid UTF-8\nConvert the file, for example with iconv -f latin1 -t utf-8.");
  text.remove_prefix(length);
  return code;
}

std::string folded_word(std::string_view word) {
  utf8proc_uint8_t* mapped = nullptr;
  const utf8proc_ssize_t length = utf8proc_map_custom(
      code_units(word), std::ssize(word), &mapped, UTF8PROC_COMPOSE,
      [](utf8proc_int32_t code, void*) { return utf8proc_tolower(code); }, nullptr);
  const std::unique_ptr<utf8proc_uint8_t, decltype(&std::free)> owner(mapped, &std::free);
  return length < 0 ? std::string(word) : std::string(mapped, mapped + length);
}

}  // namespace semcortex::io
