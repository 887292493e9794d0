#include "semcortex/io/files.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <system_error>

#include "io/deflate.hpp"
#include "semcortex/core/error.hpp"
#include "semcortex/core/text.hpp"

namespace semcortex::io {
namespace {

/// Opens a file, runs `work` (which returns an errno value or 0) and closes it. A file system may report a
/// failed write only on closing.
template <class Work>
void with_descriptor(const Path& path, int flags, Work work) {
  const int descriptor = ::open(path.c_str(), flags | O_CLOEXEC, 0666);
  int fault = descriptor < 0 ? errno : work(descriptor);
  if (descriptor >= 0 && ::close(descriptor) != 0 && fault == 0) fault = errno;
  if (fault != 0) throw std::system_error(fault, std::generic_category(), "cannot write " + path.string());
}

void write_plain(const Path& path, std::initializer_list<std::span<const std::byte>> parts) {
  with_descriptor(path, O_WRONLY | O_CREAT | O_TRUNC, [&](int descriptor) {
    for (std::span<const std::byte> bytes : parts) {
      while (!bytes.empty()) {
        const ssize_t written = ::write(descriptor, bytes.data(), bytes.size());
        if (written < 0) return errno;
        bytes = bytes.subspan(written);
      }
    }
    return 0;
  });
}

}  // namespace

ReadOnlyFile::ReadOnlyFile(Path path)
    : path_(std::move(path)), descriptor_(::open(path_.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)) {
  if (descriptor_ < 0) throw InputError("{}: cannot open: {}", path_.string(), std::strerror(errno));
  struct stat status{};
  if (::fstat(descriptor_, &status) != 0 || !S_ISREG(status.st_mode)) {
    ::close(descriptor_);
    throw InputError("{}: is {}, where a file is needed", path_.string(),
                     S_ISDIR(status.st_mode) ? "a folder" : "a pipe or a device");
  }
  size_ = status.st_size;
}

ReadOnlyFile::~ReadOnlyFile() { ::close(descriptor_); }

Index ReadOnlyFile::read_at(Index position, std::span<std::byte> out) const {
  Index done = 0;
  while (done < std::ssize(out)) {
    const ssize_t count = ::pread(descriptor_, out.data() + done, out.size() - done, position + done);
    if (count < 0) throw std::system_error(errno, std::generic_category(), "cannot read " + path_.string());
    if (count == 0) break;
    done += count;
  }
  return done;
}

MappedFile::MappedFile(const Path& path) {
  const ReadOnlyFile file(path);
  if (file.size() == 0) return;
  void* const start = ::mmap(nullptr, file.size(), PROT_READ, MAP_SHARED, file.descriptor(), 0);
  if (start == MAP_FAILED)
    throw std::system_error(errno, std::generic_category(), "cannot map " + path.string());
  bytes_ = {static_cast<const std::byte*>(start), static_cast<std::size_t>(file.size())};
}

MappedFile::~MappedFile() {
  if (!bytes_.empty()) ::munmap(const_cast<std::byte*>(bytes_.data()), bytes_.size());
}

void write_file(const Path& path, std::span<const std::byte> head, std::span<const std::byte> rest) {
  if (path.extension() != ".gz") return write_plain(path, {head, rest});
  std::vector<std::byte> whole(head.begin(), head.end());
  whole.append_range(rest);
  write_plain(path, {gzipped(whole)});
}

void replace_file(const Path& path, std::span<const std::byte> bytes) {
  const Path draft = path.string() + ".draft";
  write_plain(draft, {bytes});
  std::filesystem::rename(draft, path);
}

void reserve_disk_space(const Path& path) {
  const auto size = static_cast<off_t>(std::filesystem::file_size(path));
  // Not posix_fallocate, which writes to every block on a file system that cannot reserve.
  with_descriptor(path, O_WRONLY, [&](int descriptor) {
    return ::fallocate(descriptor, 0, 0, size) == 0 || errno == EOPNOTSUPP ? 0 : errno;
  });
}

void sync_to_disk(const Path& path) {
  with_descriptor(path, O_RDONLY,
                  [](int descriptor) { return ::fsync(descriptor) == 0 || errno == EINVAL ? 0 : errno; });
}

void start_sync_to_disk(const Path& path) {
  with_descriptor(path, O_RDONLY, [](int descriptor) {
    ::sync_file_range(descriptor, 0, 0, SYNC_FILE_RANGE_WRITE);  // Only a hint.
    return 0;
  });
}

std::string extension_of(const Path& path) {
  const Path lower = lower_case(path.filename().string());
  return (lower.extension() == ".gz" ? lower.stem() : lower).extension().string();
}

}  // namespace semcortex::io
