#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "semcortex/io/corpus.hpp"

namespace semcortex::io {

/// A fault at one place in a chunk of text, for the chunk's reader to put into words.
struct TextFault : std::runtime_error {
  TextFault(const char* place, const std::string& what) : std::runtime_error(what), at(place) {}
  const char* at;
};

/// Splits chunks of one format. The tokens last until the next call. Throws TextFault.
class Tokeniser {
 public:
  virtual ~Tokeniser() = default;
  virtual features::Tokens split(std::string_view chunk) = 0;
};

std::unique_ptr<Tokeniser> plain_tokeniser();
std::unique_ptr<Tokeniser> tagged_tokeniser(const CorpusFile& file);

/// Removes the first character of `text` and returns its code. Throws TextFault if it is not UTF-8.
std::int32_t take_character(std::string_view& text);

/// Lengthens a buffer that is shorter than `size`.
template <class Buffer>
void make_room(Buffer& buffer, std::size_t size) {
  if (buffer.size() < size) buffer.resize(size + size / 4);
}

}  // namespace semcortex::io
