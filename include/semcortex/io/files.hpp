#pragma once

#include <cstddef>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>

#include "semcortex/core/index.hpp"

namespace semcortex::io {

using Path = std::filesystem::path;

/// An open file that is read by position. Failures name the file.
class ReadOnlyFile {
 public:
  /// Throws InputError if the file is missing, unreadable or a folder.
  explicit ReadOnlyFile(Path path);
  ReadOnlyFile(const ReadOnlyFile&) = delete;
  ReadOnlyFile& operator=(const ReadOnlyFile&) = delete;
  ~ReadOnlyFile();

  [[nodiscard]] const Path& path() const { return path_; }
  [[nodiscard]] Index size() const { return size_; }
  [[nodiscard]] int descriptor() const { return descriptor_; }

  /// Returns the number of bytes read, which is short only at the end of the file.
  [[nodiscard]] Index read_at(Index position, std::span<std::byte> out) const;

 private:
  Path path_;
  int descriptor_;
  Index size_ = 0;
};

/// A whole file mapped read-only, so that the ranks of a node share one copy of it.
class MappedFile {
 public:
  explicit MappedFile(const Path& path);
  MappedFile(const MappedFile&) = delete;
  MappedFile& operator=(const MappedFile&) = delete;
  ~MappedFile();

  [[nodiscard]] std::span<const std::byte> bytes() const { return bytes_; }

 private:
  std::span<const std::byte> bytes_;
};

/// Writes `head` and then `rest`, as gzip if the name ends in .gz. Throws std::system_error, naming the file,
/// on a full disk too.
void write_file(const Path& path, std::span<const std::byte> head, std::span<const std::byte> rest = {});
inline void write_file(const Path& path, std::string_view text) {
  write_file(path, std::as_bytes(std::span(text)));
}

/// Leaves either the old content or the new, whenever the process dies.
void replace_file(const Path& path, std::span<const std::byte> bytes);

/// Claims the disk space of a sparse file, so that a full disk shows now.
void reserve_disk_space(const Path& path);

/// Waits until a file, or a folder's list of names, is on the disk.
void sync_to_disk(const Path& path);

/// Starts writing a file out without waiting, which shortens a later sync_to_disk.
void start_sync_to_disk(const Path& path);

/// The lower-cased extension, ignoring a final .gz: ".nii" for "A.NII.gz".
std::string extension_of(const Path& path);

}  // namespace semcortex::io
