#include "io/chunk_reader.hpp"

#include <algorithm>
#include <utility>

#include "io/head.hpp"
#include "semcortex/core/text.hpp"

namespace semcortex::io {
namespace {

constexpr Index longest_uncut_text = Index{1} << 29;

bool ends_a_word(char byte) {
  const auto code = static_cast<unsigned char>(byte);
  return code < 0x80 && ((code | 0x20) < 'a' || (code | 0x20) > 'z');
}

/// Lines are counted only once there is a fault to report, by reading the file again.
Index line_number_at(const Path& path, Index position) {
  InputStream stream(path);
  std::vector<std::byte> bytes(1 << 20);
  Index line = 1;
  for (Index count = 1; count > 0 && position > 0; position -= count) {
    count = stream.read(std::span(bytes).first(std::min(position, std::ssize(bytes))));
    line += std::count(bytes.begin(), bytes.begin() + count, std::byte{'\n'});
  }
  return line;
}

}  // namespace

void ChunkReader::skip_to(Index place) {
  if (place <= position()) return;
  if (!stream_.compressed()) {
    start_ = filled_ = 0;
    stream_.seek(place - 1);
  }
  while (stream_.position() < place - 1) {
    start_ = filled_;
    if (!read_more(1 << 17)) return;
  }
  start_ += place - 1 - position();
  next(1);
}

bool ChunkReader::read_more(Index size) {
  if (start_ > 0) std::copy(buffer_.begin() + start_, buffer_.begin() + filled_, buffer_.begin());
  filled_ -= std::exchange(start_, 0);
  if (filled_ > longest_uncut_text)
    throw fault(buffer_.data(),
                fmt::format("one word or tagged line is over {} long", describe_bytes(longest_uncut_text)));
  buffer_.resize(std::max(std::ssize(buffer_), filled_ + size));
  const Index count = stream_.read(std::as_writable_bytes(std::span(buffer_).subspan(filled_, size)));
  filled_ += count;
  return count > 0;
}

std::string_view ChunkReader::peek(Index ahead, Index size) {
  const auto precedes_cut = [&](char byte) {
    return cuts_ == Cuts::between_lines ? byte == '\n' : ends_a_word(byte);
  };
  Index length = ahead + size;
  for (;; ++length) {
    while (length > filled_ - start_ && read_more(length + 512)) continue;
    if (length > filled_ - start_ || precedes_cut(buffer_[start_ + length - 1])) break;
  }
  return std::string_view(buffer_.data() + start_, std::min(length, filled_ - start_)).substr(ahead);
}

std::string_view ChunkReader::next(Index size) {
  const bool at_start = position() == 0;
  const std::string_view chunk = peek(0, size);
  start_ += std::ssize(chunk);
  return at_start ? without_byte_order_mark(chunk) : chunk;
}

InputError ChunkReader::fault(const char* at, std::string_view what) const {
  const Index byte = stream_.position() - filled_ + (at - buffer_.data());
  return InputError("{}, line {}, byte {}: {}", stream_.path().string(), line_number_at(stream_.path(), byte),
                    byte, what);
}

}  // namespace semcortex::io
