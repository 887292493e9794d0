#pragma once

#include <memory>

#include "semcortex/io/files.hpp"

namespace semcortex::io {

/// Reads a file from start to end, inflating it if it is gzip. A damaged or truncated archive is an
/// InputError with the file and the position; its checksum is verified on reaching the end.
class InputStream {
 public:
  explicit InputStream(const Path& path);
  InputStream(const InputStream&) = delete;
  InputStream& operator=(const InputStream&) = delete;
  ~InputStream();

  [[nodiscard]] const Path& path() const { return file_.path(); }
  [[nodiscard]] bool compressed() const { return inflater_ != nullptr; }
  [[nodiscard]] Index position() const { return position_; }

  /// No more than this can be read: the file's size, times deflate's greatest ratio if it is compressed.
  [[nodiscard]] Index size_bound() const;

  /// Returns the number of bytes read, which is short only at the end.
  Index read(std::span<std::byte> out);

  /// Throws InputError if the file ends first.
  void read_exactly(std::span<std::byte> out);

  /// Going back in a compressed file inflates it again from the start.
  void seek(Index position);

  /// Reads on to the end of a compressed file, so that damage to the part already read is noticed.
  void verify_rest();

 private:
  class Inflater;
  ReadOnlyFile file_;
  std::unique_ptr<Inflater> inflater_;
  Index position_ = 0;
};

/// The whole content, inflated. A file of more than `limit` bytes is refused.
std::string read_file(const Path& path, Index limit = Index{4} << 30);

}  // namespace semcortex::io
