#pragma once

#include "semcortex/io/input_stream.hpp"

namespace semcortex::io {

/// The first bytes of a file, inflated; fewer if it is shorter.
inline std::string read_head(InputStream& stream, Index size) {
  std::string head(size, '\0');
  head.resize(stream.read(std::as_writable_bytes(std::span(head))));
  return head;
}

inline std::string read_head(const Path& path, Index size) {
  InputStream stream(path);
  return read_head(stream, size);
}

/// For the large texts that are streamed, and so do not pass through read_text.
inline std::string_view without_byte_order_mark(std::string_view text) {
  return text.substr(text.starts_with("\uFEFF") ? 3 : 0);
}

}  // namespace semcortex::io
