#include "semcortex/motion/energy.hpp"

#include <cmath>
#include <numbers>

#include "motion/kernels.hpp"
#include "semcortex/core/error.hpp"

// A Gabor filter is a product of waves in x, y and time, and a position's 23 filters draw on five waves
// along each axis. So frames are filtered along one axis after another, and no whole filter is ever formed.
namespace semcortex::motion {
namespace {

/// The envelope has fallen to 4e-6 here.
constexpr double reach_in_sigmas = 5;
constexpr Index chunk_frames = 8 * lanes;

std::array<float, wave_count> waves_at(double offset, double sigma, double first_frequency,
                                       double second_frequency) {
  const double height = std::exp(-offset * offset / (2 * sigma * sigma));
  const double first = 2 * std::numbers::pi * first_frequency * offset;
  const double second = 2 * std::numbers::pi * second_frequency * offset;
  const auto wave = [&](double value) { return static_cast<float>(height * value); };
  return {wave(std::cos(first)), wave(std::sin(first)), wave(1), wave(std::cos(second)),
          wave(std::sin(second))};
}

/// The first and last pixels' centres are at 0 and 1.
Taps spatial_taps(const Scale& scale, Index place) {
  Taps taps;
  for (Index pixel = 0; pixel < frame_side; ++pixel) {
    const double offset = static_cast<double>(pixel) / (frame_side - 1) - scale.centre(place);
    if (std::abs(offset) > reach_in_sigmas * scale.sigma()) continue;
    if (taps.weights.empty()) taps.first = pixel;
    taps.weights.push_back(waves_at(offset, scale.sigma(), scale.cycles_per_image,
                                    scale.cycles_per_image / std::numbers::sqrt2));
  }
  return taps;
}

/// Two thirds of a second: 10 frames at 15 frames/s.
Index window_frames(const Timing& timing) {
  return static_cast<Index>(timing.frames_per_second * 2 / 3 + 1e-9);
}

/// From the window's earliest frame to its latest.
Taps temporal_taps(const Timing& timing) {
  const Index frames = window_frames(timing);
  const double seconds = static_cast<double>(frames) / timing.frames_per_second;
  Taps taps;
  for (Index age = frames - 1; age >= 0; --age)
    taps.weights.push_back(waves_at(static_cast<double>(age) / timing.frames_per_second - seconds / 2,
                                    0.3 * seconds, temporal_frequencies_hz[1], temporal_frequencies_hz[2]));
  return taps;
}

/// Where a sample begins, in frames.
double start_of(const Timing& timing, Index sample) {
  return std::min(static_cast<double>(sample) * timing.frames_per_sample(),
                  static_cast<double>(timing.frames));
}

/// The frames in the windows of the samples' frames, including any before or after the film.
Block frames_seen(const Timing& timing, Block samples) {
  const auto first = static_cast<Index>(start_of(timing, samples.first));
  const auto end = static_cast<Index>(std::ceil(start_of(timing, samples.end())));
  return {.first = first - window_frames(timing) / 2, .count = end - first + window_frames(timing) - 1};
}

/// What each level of red, green and blue adds to the luminance of an sRGB pixel.
using LuminanceShares = std::array<std::array<std::int32_t, 256>, 3>;

LuminanceShares luminance_shares() {
  constexpr std::array primaries{0.212671, 0.715160, 0.072169};
  LuminanceShares shares{};
  for (int level = 0; level < 256; ++level) {
    const double coded = level / 255.0;
    const double linear = coded <= 0.04045 ? coded / 12.92 : std::pow((coded + 0.055) / 1.055, 2.4);
    for (int colour = 0; colour < 3; ++colour)
      shares[colour][level] = static_cast<std::int32_t>(primaries[colour] * linear * white_luminance);
  }
  return shares;
}

/// Turns `lanes` frames at a time into each position's signals.
class SpatialFilters {
 public:
  explicit SpatialFilters(const Pyramid& pyramid) {
    for (const Scale& scale : pyramid) {
      const Index first = std::ssize(centres_);
      for (Index place = 0; place < scale.grid_side; ++place) centres_.push_back(spatial_taps(scale, place));
      for (Index across = first; across < std::ssize(centres_); ++across)
        for (Index down = first; down < std::ssize(centres_); ++down) positions_.emplace_back(across, down);
    }
    columns_.resize(std::ssize(centres_) * wave_count, column_stride);
  }

  [[nodiscard]] Index positions() const { return std::ssize(positions_); }

  void filter(std::span<const std::uint8_t> frames, MatrixF& signals, Index first_column) {
    for (Index row = 0; row < frame_side; ++row) {
      read_line(&frames[row * frame_side * 3]);
      filter_across(line_.data(), centres_, &columns_(0, row * lanes), column_stride);
    }
    for (Index position = 0; position < positions(); ++position) {
      const auto [across, down] = positions_[position];
      filter_down(&columns_(across * wave_count, 0), column_stride, centres_[down],
                  &signals(position * signals_per_position, first_column), signals.cols());
    }
  }

 private:
  /// One line more than is needed, so that columns do not compete for the same cache sets.
  static constexpr Index column_stride = (frame_side + 1) * lanes;

  void read_line(const std::uint8_t* row) {
    for (Index lane = 0; lane < lanes; ++lane) {
      const std::uint8_t* pixel = row + lane * frame_bytes;
#pragma GCC unroll 8
      for (Index x = 0; x < frame_side; ++x, pixel += 3)
        luminances_[x * lanes + lane] = shares_[0][pixel[0]] + shares_[1][pixel[1]] + shares_[2][pixel[2]];
    }
    to_lightness(luminances_, line_.data());
  }

  alignas(64) std::array<std::int32_t, frame_side * lanes> luminances_{};
  alignas(64) std::array<float, frame_side * lanes> line_{};
  LuminanceShares shares_ = luminance_shares();
  std::vector<Taps> centres_;
  std::vector<std::pair<Index, Index>> positions_;
  MatrixF columns_;
};

/// Reads `lanes` frames from `first`. Those outside `available` are black.
void read_lanes(const FrameSource& read, Block available, Index first, std::span<std::uint8_t> frames) {
  const Index begin = std::clamp<Index>(available.first - first, 0, lanes);
  const Index end = std::clamp<Index>(available.end() - first, begin, lanes);
  if (end - begin < lanes) std::ranges::fill(frames, 0);
  if (end > begin) read(frames.subspan(begin * frame_bytes, (end - begin) * frame_bytes));
}

/// What a chunk's frames, from `first` on, add to one row of the result.
struct SampleShare {
  Index row = 0;
  Index first = 0;
  VectorF weights;
};

/// A frame counts for the part of the sample during which it is shown.
std::vector<SampleShare> shares_of(const Timing& timing, Block samples, Block chunk) {
  std::vector<SampleShare> shares;
  const auto earliest = static_cast<Index>(static_cast<double>(chunk.first) / timing.frames_per_sample());
  for (Index sample = std::max(samples.first, earliest); sample < samples.end(); ++sample) {
    const double start = start_of(timing, sample);
    const double end = start_of(timing, sample + 1);
    const Index first = std::max(static_cast<Index>(start), chunk.first);
    if (first >= chunk.end()) break;
    VectorF weights(std::max<Index>(std::min(static_cast<Index>(std::ceil(end)), chunk.end()) - first, 0));
    for (Index i = 0; i < weights.size(); ++i) {
      const auto frame = static_cast<double>(first + i);
      weights[i] = static_cast<float>((std::min(frame + 1, end) - std::max(frame, start)) / (end - start));
    }
    shares.push_back({sample - samples.first, first - chunk.first, std::move(weights)});
  }
  return shares;
}

/// Adds a chunk to `means`, whose columns are in order of position and then kind.
void add_energies(const MatrixF& signals, const Taps& temporal, Index frames,
                  const std::vector<SampleShare>& shares, MatrixF& means) {
  alignas(64) Eigen::Matrix<float, filters_per_position, chunk_frames, Eigen::RowMajor> energies;
  for (Index position = 0; position < signals.rows() / signals_per_position; ++position) {
    log_energies(&signals(position * signals_per_position, 0), signals.cols(), temporal, frames,
                 energies.data(), chunk_frames);
    for (const auto& [row, first, weights] : shares)
      means.row(row).segment<filters_per_position>(position * filters_per_position).transpose().noalias() +=
          energies.middleCols(first, weights.size()) * weights;
  }
}

void put_in_filter_order(const Pyramid& pyramid, MatrixF& means) {
  std::vector<Index> sources;
  for (const Filter& filter : filters_of(pyramid))
    sources.push_back(filter.position * filters_per_position + filter.kind);
  for (auto row : means.rowwise()) row = row(sources).eval();
}

}  // namespace

Index Timing::whole_samples() const {
  return std::min(static_cast<Index>((static_cast<double>(frames) + 0.5) / frames_per_sample()),
                  samples_begun());
}

Index Timing::samples_holding(Index frame_count) const {
  return static_cast<Index>(std::ceil((static_cast<double>(frame_count) - 0.25) / frames_per_sample()));
}

Index checked_samples(const Timing& timing, std::optional<Index> asked) {
  // At this rate the fastest drift cannot be told from its opposite.
  constexpr double too_slow = 2 * temporal_frequencies_hz.back();
  constexpr double fastest = 1000;
  const double rate = timing.frames_per_second;
  if (rate <= too_slow || rate > fastest)
    throw InputError("has {:g} frames a second, where the filters need over {} and at most {}", rate,
                     too_slow, fastest);
  if (timing.frames_per_sample() < 0.5)
    throw InputError("a TR of {} s is under half a frame", timing.tr_seconds);
  const Index samples = asked.value_or(timing.whole_samples());
  if (samples == 0 || samples > timing.samples_begun())
    throw InputError("lasts {:g} s, too short for {} x {:g} s", static_cast<double>(timing.frames) / rate,
                     std::max<Index>(samples, 1), timing.tr_seconds);
  return samples;
}

Block frames_needed(const Timing& timing, Block samples) {
  const Block seen = frames_seen(timing, samples);
  const Index first = std::max<Index>(seen.first, 0);
  return {.first = first, .count = std::min(seen.end(), timing.frames) - first};
}

MatrixF mean_energies(const Pyramid& pyramid, const Timing& timing, Block samples, const FrameSource& read) {
  SpatialFilters spatial(pyramid);
  const Taps temporal = temporal_taps(timing);
  const Index history = window_frames(timing) - 1;
  const Block seen = frames_seen(timing, samples);
  std::vector<std::uint8_t> frames(lanes * frame_bytes);
  MatrixF signals = MatrixF::Zero(spatial.positions() * signals_per_position, history + chunk_frames);
  MatrixF means = MatrixF::Zero(samples.count, spatial.positions() * filters_per_position);
  for (Index next = seen.first; next < seen.end(); next += chunk_frames) {
    const Index count = std::min(chunk_frames, round_up(seen.end() - next, lanes));
    for (Index done = 0; done < count; done += lanes) {
      read_lanes(read, frames_needed(timing, samples), next + done, frames);
      spatial.filter(frames, signals, history + done);
    }
    const Block centred{.first = next - history / 2, .count = count};
    add_energies(signals, temporal, count, shares_of(timing, samples, centred), means);
    for (auto row : signals.rowwise()) std::copy_n(row.data() + chunk_frames, history, row.data());
  }
  put_in_filter_order(pyramid, means);
  return means;
}

VectorF total_energy(ConstMatrixRefF energies) {
  return energies.cast<double>().rowwise().mean().cast<float>();
}

}  // namespace semcortex::motion
