#include "semcortex/motion/energy.hpp"

#include <cmath>

#include "motion/kernels.hpp"
#include "semcortex/core/error.hpp"

// A Gabor filter is a product of a wave in space and one in time. So each frame is filtered in space once,
// into nine signals for each position, and all 23 of its filters are made from those.
namespace semcortex::motion {
namespace {

constexpr Index chunk_frames = 8 * lanes;

/// Where a sample begins, in frames.
double start_of(const Timing& timing, Index sample) {
  return std::min(static_cast<double>(sample) * timing.frames_per_sample(),
                  static_cast<double>(timing.frames));
}

/// The frames in the windows of the samples' frames, including any before or after the film.
Block frames_seen(const Timing& timing, Block samples) {
  const auto first = static_cast<Index>(start_of(timing, samples.first));
  const auto end = static_cast<Index>(std::ceil(start_of(timing, samples.end())));
  return {.first = first - window_frames(timing.frames_per_second) / 2,
          .count = end - first + window_frames(timing.frames_per_second) - 1};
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

/// The CIE L* of `lanes` frames, as pixels x lanes.
class Lightness {
 public:
  const float* of(std::span<const std::uint8_t> frames) {
    for (Index row = 0; row < frame_side; ++row) {
      for (Index lane = 0; lane < lanes; ++lane)
        read_line(&frames[lane * frame_bytes + row * frame_side * 3], lane);
      to_lightness(luminances_, rows_[row].values.data());
    }
    return rows_[0].values.data();
  }

 private:
  struct alignas(64) Row {
    std::array<float, frame_side * lanes> values;
  };

  void read_line(const std::uint8_t* pixel, Index lane) {
#pragma GCC unroll 8
    for (Index x = 0; x < frame_side; ++x, pixel += 3)
      luminances_[x * lanes + lane] = shares_[0][pixel[0]] + shares_[1][pixel[1]] + shares_[2][pixel[2]];
  }

  alignas(64) std::array<std::int32_t, frame_side * lanes> luminances_{};
  LuminanceShares shares_ = luminance_shares();
  std::vector<Row> rows_ = std::vector<Row>(frame_side);
};

void add_signals(const FilterBank& bank, const float* frames, MatrixF& signals, Index first_column) {
  for (Index position = 0; position < std::ssize(bank.positions); ++position)
    filter_in_space(frames, bank.positions[position], &signals(position * signals_per_position, first_column),
                    signals.cols());
}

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
void add_energies(const MatrixF& signals, const TemporalTaps& temporal, Index frames,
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

void put_in_filter_order(const FilterBank& bank, MatrixF& means) {
  std::vector<Index> sources;
  for (const Filter& filter : bank.filters)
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

MatrixF mean_energies(const FilterBank& bank, const Timing& timing, Block samples, const FrameSource& read) {
  Lightness lightness;
  const TemporalTaps temporal = temporal_taps(timing.frames_per_second);
  const Index history = window_frames(timing.frames_per_second) - 1;
  const Block seen = frames_seen(timing, samples);
  std::vector<std::uint8_t> frames(lanes * frame_bytes);
  MatrixF signals = MatrixF::Zero(std::ssize(bank.positions) * signals_per_position, history + chunk_frames);
  MatrixF means = MatrixF::Zero(samples.count, std::ssize(bank.filters));
  for (Index next = seen.first; next < seen.end(); next += chunk_frames) {
    const Index count = std::min(chunk_frames, round_up(seen.end() - next, lanes));
    for (Index done = 0; done < count; done += lanes) {
      read_lanes(read, frames_needed(timing, samples), next + done, frames);
      add_signals(bank, lightness.of(frames), signals, history + done);
    }
    const Block centred{.first = next - history / 2, .count = count};
    add_energies(signals, temporal, count, shares_of(timing, samples, centred), means);
    for (auto row : signals.rowwise()) std::copy_n(row.data() + chunk_frames, history, row.data());
  }
  put_in_filter_order(bank, means);
  return means;
}

VectorF total_energy(ConstMatrixRefF energies) {
  return energies.cast<double>().rowwise().mean().cast<float>();
}

}  // namespace semcortex::motion
