#include "semcortex/io/input_stream.hpp"

#include <isa-l/igzip_lib.h>

#include <algorithm>
#include <array>
#include <vector>

#include "io/deflate.hpp"
#include "semcortex/core/error.hpp"
#include "semcortex/core/text.hpp"

namespace semcortex::io {
namespace {

constexpr Index skip_buffer_bytes = Index{1} << 16;

bool gzip_starts_at(const ReadOnlyFile& file, Index position) {
  std::array<std::byte, 2> magic{};
  return file.read_at(position, magic) == 2 && magic == std::array{std::byte{0x1f}, std::byte{0x8b}};
}

}  // namespace

class InputStream::Inflater {
 public:
  explicit Inflater(const ReadOnlyFile& file) : file_(&file) { start_member(0); }

  Index inflate(std::span<std::byte> out) {
    Index done = 0;
    while (done < std::ssize(out) && more()) {
      if (state_.avail_in == 0) refill();
      const bool starved = state_.avail_in == 0;
      const Index room = std::min(std::ssize(out) - done, Index{1} << 30);
      state_.next_out = reinterpret_cast<std::uint8_t*>(out.data() + done);
      state_.avail_out = room;
      if (isal_inflate(&state_) < 0) throw fault("is damaged");
      done += room - state_.avail_out;
      if (starved && state_.avail_out > 0 && state_.block_state != ISAL_BLOCK_FINISH)
        throw fault("is truncated");
    }
    return done;
  }

 private:
  [[nodiscard]] Index consumed() const { return next_ - state_.avail_in; }

  [[nodiscard]] InputError fault(std::string_view cause) const {
    return InputError("{}: the gzip archive {} at byte {}", file_->path().string(), cause, consumed());
  }

  /// A gzip file may be several members end to end, as cat and bgzip make them.
  bool more() {
    if (state_.block_state != ISAL_BLOCK_FINISH) return true;
    if (!gzip_starts_at(*file_, consumed())) return false;
    start_member(consumed());
    return true;
  }

  void start_member(Index position) {
    isal_inflate_init(&state_);
    state_.crc_flag = ISAL_GZIP;
    state_.avail_in = 0;
    next_ = position;
  }

  void refill() {
    state_.next_in = buffer_.data();
    // ISA-L inflates all that it is given, up to 64 kB, even for a reader who wants only a header.
    const Index size = std::clamp<Index>(4 * next_, 1024, std::ssize(buffer_));
    state_.avail_in = file_->read_at(next_, std::as_writable_bytes(std::span(buffer_).first(size)));
    next_ += state_.avail_in;
  }

  const ReadOnlyFile* file_;
  Index next_ = 0;
  inflate_state state_{};
  std::array<std::uint8_t, 1 << 16> buffer_{};
};

InputStream::InputStream(const Path& path) : file_(path) {
  if (gzip_starts_at(file_, 0)) inflater_ = std::make_unique<Inflater>(file_);
}

InputStream::~InputStream() = default;

Index InputStream::size_bound() const {
  return compressed() ? file_.size() * greatest_deflate_ratio : file_.size();
}

Index InputStream::read(std::span<std::byte> out) {
  const Index count = compressed() ? inflater_->inflate(out) : file_.read_at(position_, out);
  position_ += count;
  return count;
}

void InputStream::read_exactly(std::span<std::byte> out) {
  if (read(out) < std::ssize(out)) {
    throw InputError("{}: is truncated: it ends after {} bytes", path().string(),
                     compressed() ? position_ : file_.size());
  }
}

void InputStream::seek(Index position) {
  if (!compressed()) position_ = position;
  if (position == position_) return;
  if (position < position_) {
    inflater_ = std::make_unique<Inflater>(file_);
    position_ = 0;
  }
  std::vector<std::byte> skipped(std::min(skip_buffer_bytes, position - position_));
  while (position_ < position)
    read_exactly(std::span(skipped).first(std::min(std::ssize(skipped), position - position_)));
}

void InputStream::verify_rest() {
  if (!compressed()) return;
  std::vector<std::byte> skipped(skip_buffer_bytes);
  while (read(skipped) > 0) {
  }
}

std::string read_file(const Path& path, Index limit) {
  InputStream stream(path);
  const auto too_large = [&] {
    return InputError("{}: is over the limit of {} for such a file", path.string(), describe_bytes(limit));
  };
  if (!stream.compressed() && stream.size_bound() > limit) throw too_large();
  const Index step = stream.compressed() ? Index{1} << 20 : stream.size_bound() + 1;
  std::string content;
  while (stream.position() == std::ssize(content)) {
    if (stream.position() > limit) throw too_large();
    content.resize(content.size() + step);
    stream.read(std::as_writable_bytes(std::span(content).last(step)));
  }
  content.resize(stream.position());
  return content;
}

}  // namespace semcortex::io
