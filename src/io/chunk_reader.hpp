#pragma once

#include <string_view>
#include <vector>

#include "semcortex/core/error.hpp"
#include "semcortex/io/input_stream.hpp"

namespace semcortex::io {

/// Where a text may be cut: after a line, or after any ASCII character that is not a letter.
enum class Cuts { between_lines, between_words };

/// Reads a text of any size, gzipped or not, in chunks that end at cuts.
class ChunkReader {
 public:
  ChunkReader(const Path& path, Cuts cuts) : stream_(path), cuts_(cuts) {}

  /// Moves on to the first cut at or after `place`, or to the end. It never goes back.
  void skip_to(Index place);

  /// The text up to the first cut at least `size` bytes on, until the next call. Empty at the end.
  /// A byte-order mark is left out.
  std::string_view next(Index size);

  /// Likewise, but starting `ahead` bytes on and without moving.
  std::string_view peek(Index ahead, Index size);

  [[nodiscard]] Index position() const { return stream_.position() - (filled_ - start_); }

  /// An error that names the file, line and byte of `at`, which points into the last chunk.
  [[nodiscard]] InputError fault(const char* at, std::string_view what) const;

 private:
  bool read_more(Index size);

  InputStream stream_;
  Cuts cuts_;
  std::vector<char> buffer_;
  Index start_ = 0;
  Index filled_ = 0;
};

}  // namespace semcortex::io
