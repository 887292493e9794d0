#include "semcortex/vision/sift.hpp"

#include <algorithm>
#include <cmath>
#include <memory>
#include <utility>

#include "vision/sift_kernel.hpp"

namespace semcortex::vision {
namespace {

constexpr Index channels = 3;
constexpr Index value_channel = 2;
constexpr double bins_per_sigma = 6;
constexpr double window_in_bins = 1.5;
constexpr double least_contrast = 0.005;
constexpr Index most_taps = 2 * bin_sizes.back() - 1;

double bell(double sigmas) { return std::exp(-0.5 * sigmas * sigmas); }

std::vector<float> gaussian_taps(double sigma) {
  const int reach = static_cast<int>(std::ceil(4 * sigma));
  double total = 0;
  for (int offset = -reach; offset <= reach; ++offset) total += bell(offset / sigma);
  std::vector<float> taps;
  for (int offset = -reach; offset <= reach; ++offset)
    taps.push_back(static_cast<float>(bell(offset / sigma) / total));
  return taps;
}

std::vector<float> triangle_taps(Index bin_size) {
  std::vector<float> taps;
  for (Index offset = 1 - bin_size; offset < bin_size; ++offset)
    taps.push_back(1 - static_cast<float>(std::abs(offset)) / static_cast<float>(bin_size));
  return taps;
}

/// The "flat window": each spatial bin is weighted by the mean of a Gaussian over the pixels that feed it.
std::array<float, spatial_bins> window_weights(Index bin_size) {
  const auto size = static_cast<double>(bin_size);
  std::array<double, bins_across> means{};
  for (int bin = 0; bin < bins_across; ++bin)
    for (Index offset = 1 - bin_size; offset < bin_size; ++offset)
      means[bin] +=
          bell((static_cast<double>(offset) / size - (bin - 1.5)) / window_in_bins) / (2 * size - 1);
  std::array<float, spatial_bins> weights{};
  for (Index bin = 0; bin < spatial_bins; ++bin)
    weights[bin] = static_cast<float>(means[bin / bins_across] * means[bin % bins_across]);
  return weights;
}

/// The most recent rows of a plane that is computed on demand, so that no plane is ever held whole.
/// Any `kept` consecutive rows are valid together. Rows beyond the edge repeat the edge.
class RowRing {
 public:
  RowRing(Index kept, Index length, Index height, std::function<void(Index, float*)> compute)
      : length_(length),
        height_(height),
        held_(kept, -1),
        values_(kept * length + row_multiple),
        compute_(std::move(compute)) {}

  const float* row(Index y) {
    y = std::clamp<Index>(y, 0, height_ - 1);
    const Index slot = y % std::ssize(held_);
    float* values = first_aligned() + slot * length_;
    if (std::exchange(held_[slot], y) != y) compute_(y, values);
    return values;
  }

  /// Convolves down the columns at row `y`.
  void blend(std::span<const float> taps, Index y, float* out) {
    std::array<const float*, most_taps> rows{};
    for (Index k = 0; k < std::ssize(taps); ++k) rows[k] = row(y + k - std::ssize(taps) / 2);
    blend_rows(taps, rows.data(), out, length_);
  }

 private:
  float* first_aligned() {
    void* start = values_.data();
    std::size_t room = row_multiple * sizeof(float);
    return static_cast<float*>(std::align(64, sizeof(float), start, room));
  }

  Index length_;
  Index height_;
  std::vector<Index> held_;
  std::vector<float> values_;
  std::function<void(Index, float*)> compute_;
};

/// Convolves along a row of `width` pixels of `depth` floats each, repeating its ends.
/// `padded` holds the row from pixel taps.size() / 2 on.
void blend_along(std::span<const float> taps, float* padded, Index width, Index depth, float* out) {
  const Index reach = std::ssize(taps) / 2;
  float* first = padded + reach * depth;
  float* last = first + (width - 1) * depth;
  for (Index offset = 1; offset <= reach; ++offset) {
    std::copy_n(first, depth, first - offset * depth);
    std::copy_n(last, depth, last + offset * depth);
  }
  std::array<const float*, most_taps> shifted{};
  for (Index k = 0; k < std::ssize(taps); ++k) shifted[k] = padded + k * depth;
  blend_rows(taps, shifted.data(), out, round_up(width * depth, row_multiple));
}

/// One scale of one picture. Each row of each step holds the three channels one after another.
class ScalePipeline {
 public:
  ScalePipeline(const Image& image, Index bin_size)
      : image_(image),
        bin_size_(bin_size),
        width_(image.size.width),
        stride_(round_up(width_, row_multiple)),
        gaussian_(gaussian_taps(static_cast<double>(bin_size) / bins_per_sigma)),
        triangle_(triangle_taps(bin_size)),
        weights_(window_weights(bin_size)),
        column_sums_(channels * stride_ * orientations),
        padded_((stride_ + most_taps) * orientations),
        along_x_(stride_),
        along_y_(stride_),
        hsv_(ring(std::ssize(gaussian_), 1, &ScalePipeline::convert_row)),
        smooth_(ring(3, 1, &ScalePipeline::smooth_row)),
        oriented_(ring(5 * bin_size, orientations, &ScalePipeline::orient_row)),
        pooled_(ring(3 * bin_size + 1, orientations, &ScalePipeline::pool_row)) {}

  /// False if the site has too little contrast.
  bool describe(Site site, Descriptor& descriptor) {
    if (site.y != centre_row_) move_to_row(site.y);
    const auto side = static_cast<double>(3 * bin_size_ + 1);
    if (describe_channel(site.x, value_channel, descriptor) < least_contrast * side * side) return false;
    for (Index channel = 0; channel < value_channel; ++channel) describe_channel(site.x, channel, descriptor);
    return true;
  }

 private:
  RowRing ring(Index kept, Index depth, void (ScalePipeline::*step)(Index, float*)) {
    return {kept, channels * stride_ * depth, image_.size.height, std::bind_front(step, this)};
  }

  void convert_row(Index y, float* out) {
    to_hsv({&image_.at(0, y), static_cast<std::size_t>(width_)}, out, stride_);
  }

  void convolve(RowRing& source, std::span<const float> taps, Index depth, Index y, float* out) {
    source.blend(taps, y, column_sums_.data());
    for (Index channel = 0; channel < channels; ++channel) {
      const Index start = channel * stride_ * depth;
      std::copy_n(&column_sums_[start], width_ * depth, &padded_[taps.size() / 2 * depth]);
      blend_along(taps, padded_.data(), width_, depth, out + start);
    }
  }

  void smooth_row(Index y, float* out) { convolve(hsv_, gaussian_, 1, y, out); }
  void pool_row(Index y, float* out) { convolve(oriented_, triangle_, orientations, y, out); }

  /// Central differences, and one-sided ones at the edges.
  void orient_row(Index y, float* out) {
    const std::array rows{smooth_.row(y - 1), smooth_.row(y), smooth_.row(y + 1)};
    const float per_row = y == 0 || y == image_.size.height - 1 ? 1 : 0.5F;
    for (Index start = 0; start < channels * stride_; start += stride_) {
      const float* row = rows[1] + start;
      for (Index x = 0; x < width_; ++x) along_y_[x] = per_row * (rows[2][start + x] - rows[0][start + x]);
      for (Index x = 1; x < width_ - 1; ++x) along_x_[x] = 0.5F * (row[x + 1] - row[x - 1]);
      along_x_[0] = row[1] - row[0];
      along_x_[width_ - 1] = row[width_ - 1] - row[width_ - 2];
      bin_gradients(along_x_.data(), along_y_.data(), out + start * orientations, width_);
    }
  }

  [[nodiscard]] Index bin_centre(Index centre, Index bin) const {
    return centre + (2 * bin - 3) * bin_size_ / 2;
  }

  void move_to_row(Index y) {
    for (Index bin = 0; bin < bins_across; ++bin) bin_rows_[bin] = pooled_.row(bin_centre(y, bin));
    centre_row_ = y;
  }

  float describe_channel(Index x, Index channel, Descriptor& descriptor) {
    std::array<const float*, spatial_bins> bins{};
    for (Index bin = 0; bin < spatial_bins; ++bin)
      bins[bin] = bin_rows_[bin / bins_across] +
                  (channel * stride_ + bin_centre(x, bin % bins_across)) * orientations;
    return finish_histogram(bins, weights_, &descriptor[channel * spatial_bins * orientations]);
  }

  const Image& image_;
  Index bin_size_;
  Index width_;
  Index stride_;
  std::vector<float> gaussian_;
  std::vector<float> triangle_;
  std::array<float, spatial_bins> weights_;
  std::vector<float> column_sums_;
  std::vector<float> padded_;
  std::vector<float> along_x_;
  std::vector<float> along_y_;
  RowRing hsv_;
  RowRing smooth_;
  RowRing oriented_;
  RowRing pooled_;
  Index centre_row_ = -1;
  std::array<const float*, bins_across> bin_rows_{};
};

void describe_scale(const Image& image, const Part& part, const Scale& scale, Index first, Index end,
                    Patches& patches) {
  if (first >= end) return;
  ScalePipeline pipeline(image, scale.bin_size);
  Descriptor descriptor{};
  for (Index number = first; number < end; ++number) {
    const Site site = scale.at(number);
    if (!part.keeps(site, image.size) || !pipeline.describe(site, descriptor)) continue;
    patches.sites.push_back(number);
    patches.descriptors.push_back(descriptor);
  }
}

}  // namespace

Patches dense_sift(const Image& image, const Part& part, Index first, Index end) {
  const SiteGrid grid(image.size);
  Patches patches;
  patches.descriptors.reserve(end - first);
  for (const Scale& scale : grid.scales())
    describe_scale(image, part, scale, std::max(first, scale.first), std::min(end, scale.end()), patches);
  return patches;
}

void stream_dense_sift(const Image& image, const Part& part, Index first, Index end,
                       const std::function<void(const Patches&)>& use) {
  constexpr Index sites_at_once = 1 << 16;
  for (; first < end; first += sites_at_once)
    use(dense_sift(image, part, first, std::min(end, first + sites_at_once)));
}

}  // namespace semcortex::vision
