#include "semcortex/io/film.hpp"

#include <cmath>

#include "io/video.hpp"
#include "semcortex/core/error.hpp"
#include "semcortex/core/text.hpp"
#include "semcortex/io/matrix_file.hpp"

namespace semcortex::io {
namespace {

constexpr Index longest_frame_side = 16384;

/// Streams an array's pictures as frames.
class FrameArrayReader {
 public:
  FrameArrayReader(const Array& array, std::string place, const FilmSettings& settings, Block frames)
      : array_(&array),
        shape_(array.shape()),
        channels_(shape_.size() == 4 ? shape_[3] : 1),
        place_(std::move(place)),
        white_(settings.white.value_or(array.holds_bytes() ? 255 : 1)),
        next_(frames.first),
        end_(frames.end()),
        resizer_(shape_[1], shape_[2], settings.fit) {}

  void operator()(std::span<std::uint8_t> out) {
    for (; !out.empty(); out = out.subspan(motion::frame_bytes), ++next_) {
      const std::span<const std::uint8_t> picture = in_colour(next_picture());
      if (shape_[1] == motion::frame_side && shape_[2] == motion::frame_side)
        std::ranges::copy(picture, out.begin());
      else
        resizer_.resize(picture, out);
    }
  }

 private:
  [[nodiscard]] Index picture_size() const { return shape_[1] * shape_[2] * channels_; }

  std::span<const std::uint8_t> next_picture() {
    if (next_ >= held_.end()) read_pictures();
    return std::span(levels_).subspan((next_ - held_.first) * picture_size(), picture_size());
  }

  /// Reads to the end of a stored chunk where memory allows, so that none is inflated many times.
  void read_pictures() {
    const Shape chunk = array_->chunk_shape();
    const Index end = round_up(next_ + divide_up(1 << 17, picture_size()), chunk.empty() ? 1 : chunk[0]);
    const Index most = std::max<Index>(frame_buffer_bytes / picture_size() / (stored_as_wanted() ? 1 : 5), 1);
    held_ = {.first = next_, .count = std::min(std::min(end, end_) - next_, most)};
    levels_.resize(held_.count * picture_size());
    const Slab slab = Slab::rows(shape_, held_.first, held_.count);
    if (stored_as_wanted()) return array_->read_bytes(slab, levels_);
    values_.resize(levels_.size());
    array_->read(slab, std::span(values_));
    scale_to_levels();
  }

  [[nodiscard]] bool stored_as_wanted() const { return array_->holds_bytes() && white_ == 255; }

  void scale_to_levels() {
    const auto scale = static_cast<float>(255 / white_);
    const auto wrong = std::ranges::find_if_not(
        values_, [&](float value) { return std::abs(value * scale - 127.5F) < 128; });
    if (wrong != values_.end()) {
      throw InputError(
          "{}, frame {}: has the value {}, where black is 0 and white is {}\nSet --white to the level of "
          "white.",
          place_, held_.first + (wrong - values_.begin()) / picture_size(), *wrong, white_);
    }
    std::ranges::transform(values_, levels_.begin(),
                           [&](float value) { return static_cast<std::uint8_t>(std::rint(value * scale)); });
  }

  /// Grey is repeated, and alpha is ignored.
  std::span<const std::uint8_t> in_colour(std::span<const std::uint8_t> picture) {
    if (channels_ == 3) return picture;
    coloured_.resize(shape_[1] * shape_[2] * 3);
    const Index step = channels_ == 1 ? 0 : 1;
    std::uint8_t* out = coloured_.data();
    for (const std::uint8_t *pixel = picture.data(), *end = pixel + picture.size(); pixel != end;
         pixel += channels_)
      for (Index colour = 0; colour < 3; ++colour) *out++ = pixel[colour * step];
    return coloured_;
  }

  const Array* array_;
  Shape shape_;
  Index channels_;
  std::string place_;
  double white_;
  Index next_;
  Index end_;
  motion::Resizer resizer_;
  Block held_;
  std::vector<float> values_;
  std::vector<std::uint8_t> levels_;
  std::vector<std::uint8_t> coloured_;
};

class FrameArray : public Film {
 public:
  FrameArray(const MatrixSource& source, const FilmSettings& settings)
      : array_(open_array(source)), place_(source.describe()), settings_(settings) {
    const Shape shape = array_->shape();
    const bool pictures =
        shape.size() == 3 || (shape.size() == 4 && (shape[3] == 1 || shape[3] == 3 || shape[3] == 4));
    if (!pictures || shape[0] == 0 || std::min(shape[1], shape[2]) < 8 ||
        std::max(shape[1], shape[2]) > longest_frame_side) {
      throw InputError(
          "{}: is {}, where frames x rows x columns (x 1, 3 or 4 channels) is needed, with sides from 8 to "
          "{}",
          place_, describe_shape(shape), longest_frame_side);
    }
    if (!settings.frames_per_second)
      throw InputError("{}: an array has no frame rate\nGive it with --fps.", place_);
  }

  [[nodiscard]] Index frames() const override { return array_->shape()[0]; }
  [[nodiscard]] double frames_per_second() const override { return settings_.frames_per_second.value_or(0); }
  [[nodiscard]] Index frames_per_share() const override { return 1024; }
  [[nodiscard]] motion::FrameSource read(Block frames) const override {
    return FrameArrayReader(*array_, place_, settings_, frames);
  }

 private:
  std::unique_ptr<Array> array_;
  std::string place_;
  FilmSettings settings_;
};

}  // namespace

std::unique_ptr<Film> open_film(const MatrixSource& source, const FilmSettings& settings) {
  if (format_of(source.file) == MatrixFormat::text) return open_video(source.file, settings);
  return std::make_unique<FrameArray>(source, settings);
}

}  // namespace semcortex::io
