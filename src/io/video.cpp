#include "io/video.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <system_error>

#include "io/child_process.hpp"
#include "semcortex/core/error.hpp"
#include "semcortex/core/text.hpp"

namespace semcortex::io {
namespace {

using Arguments = std::vector<std::string>;

/// Only the file protocol is allowed, so that a playlist cannot make FFmpeg reach the network.
std::shared_ptr<ChildProcess> start_on_video(Arguments before, const Path& path, const Arguments& after) {
  before.insert(before.end(), {"-v", "error", "-threads", "1", "-protocol_whitelist", "file", "-i",
                               "file:" + path.string()});
  before.append_range(after);
  try {
    return std::make_shared<ChildProcess>(before);
  } catch (const std::system_error& error) {
    throw InputError(
        "{}: reading a video needs {}, which did not start: {}\n"
        "Install FFmpeg, or give the frames as .npy or HDF5.",
        path.string(), before[0], error.code().message());
  }
}

/// "30000/1001" as a number; 0 if it is unknown.
double ratio_value(std::string_view text) {
  const std::vector<std::string_view> parts = split(text, '/');
  const double value = to_number(parts.front()).value_or(0) / to_number(parts.back()).value_or(0);
  return std::isfinite(value) ? value : 0;
}

/// The range of one kind of time stamp, in ticks. It is of use only if every packet has one.
struct TickRange {
  bool complete = true;
  Index first = std::numeric_limits<Index>::max();
  Index last = std::numeric_limits<Index>::min();

  /// Returns whether it is the latest so far.
  bool add(std::optional<Index> tick) {
    complete = complete && tick;
    first = std::min(first, tick.value_or(first));
    last = std::max(last, tick.value_or(last));
    return tick == last;
  }
  [[nodiscard]] double length() const { return complete ? static_cast<double>(last - first) : 0; }
};

/// What the container says, read without decoding.
struct VideoIndex {
  std::map<std::string, std::string, std::less<>> entries;
  Index packets = 0;
  TickRange shown;
  TickRange decoded;
  Index last_duration = 0;

  /// From a line such as "packet|pts=512|duration=256|flags=K_".
  void add(std::string_view line) {
    for (const std::string_view field : split(line, '|'))
      if (const std::size_t equals = field.find('='); equals != std::string_view::npos)
        entries[std::string(field.substr(0, equals))] = field.substr(equals + 1);
    if (line.starts_with("packet|") && !entries["flags"].contains('D')) add_packet();
  }

  void add_packet() {
    ++packets;
    decoded.add(to_integer(entries["dts"]));
    if (shown.add(to_integer(entries["pts"]))) last_duration = to_integer(entries["duration"]).value_or(0);
  }
};

VideoIndex index_of_video(const Path& path) {
  const auto probe = start_on_video(
      {"ffprobe"}, path,
      {"-select_streams", "V:0", "-of", "compact", "-show_entries",
       "packet=pts,dts,duration,flags:stream=r_frame_rate,avg_frame_rate,time_base:format=format_name"});
  VideoIndex index;
  for (std::string line; probe->read_line(line);) index.add(line);
  const ChildProcess::Outcome outcome = probe->wait();
  if (!outcome.succeeded || !outcome.complaint.empty())
    throw InputError("{}: is damaged, or is not a video\nFFmpeg says: {}", path.string(), outcome.complaint);
  if (index.packets == 0) throw InputError("{}: has no video frames", path.string());
  return index;
}

/// One run of ffmpeg, which is to give `frames` of a video.
class VideoDecoder {
 public:
  VideoDecoder(std::shared_ptr<ChildProcess> process, Path path, Block frames)
      : process_(std::move(process)), path_(std::move(path)), next_(frames.first), end_(frames.end()) {}

  void operator()(std::span<std::uint8_t> out) {
    const Index bytes = process_->read(std::as_writable_bytes(out));
    next_ += bytes / motion::frame_bytes;
    if (bytes == std::ssize(out) && next_ < end_) return;
    const ChildProcess::Outcome outcome = process_->wait();
    if (next_ < end_ || !outcome.succeeded)
      throw InputError("{}: cannot be decoded near frame {}\nFFmpeg says: {}", path_.string(), next_,
                       outcome.complaint.empty() ? "the video ends early" : outcome.complaint);
  }

 private:
  std::shared_ptr<ChildProcess> process_;
  Path path_;
  Index next_;
  Index end_;
};

class Video : public Film {
 public:
  Video(Path path, const FilmSettings& settings)
      : path_(std::move(path)), settings_(settings), index_(index_of_video(path_)) {
    const std::string& container = index_.entries["format_name"];
    // These two keep an index of exact times. Seeking in others can land on the wrong frame.
    seekable_ = stamped() && (container.starts_with("mov,") || container.starts_with("matroska"));
    tick_seconds_ = ratio_value(index_.entries["time_base"]);
    const double nominal_rate = ratio_value(index_.entries["r_frame_rate"]);
    const double stated_rate = ratio_value(index_.entries["avg_frame_rate"]);
    if (stamped())
      time_by_stamps(nominal_rate);
    else
      time_by_count(stated_rate > 0 ? stated_rate : nominal_rate);
  }

  [[nodiscard]] Index frames() const override { return frames_; }
  [[nodiscard]] double frames_per_second() const override {
    return settings_.frames_per_second.value_or(rate_);
  }
  [[nodiscard]] Index frames_per_share() const override { return seekable_ ? 2048 : frames_; }

  [[nodiscard]] motion::FrameSource read(Block frames) const override {
    Arguments before{"ffmpeg", "-nostdin", "-xerror", "-filter_threads", "1", "-copyts"};
    const double lead_in_seconds = static_cast<double>(frames.first) / rate_ - 0.5;
    if (seekable_ && lead_in_seconds > 0) {
      const double seconds = static_cast<double>(index_.shown.first) * tick_seconds_ + lead_in_seconds;
      before.insert(before.end(),
                    {"-seek_timestamp", "1", "-noaccurate_seek", "-ss", fmt::format("{:.3f}", seconds)});
    }
    const Arguments after{"-map",      "0:V:0",
                          "-vf",       filters_for(frames),
                          "-frames:v", std::to_string(frames.count),
                          "-vsync",    "passthrough",
                          "-threads",  "1",
                          "-pix_fmt",  "rgb24",
                          "-f",        "rawvideo",
                          "pipe:1"};
    return VideoDecoder(start_on_video(before, path_, after), path_, frames);
  }

 private:
  [[nodiscard]] bool stamped() const { return index_.shown.length() > 0; }

  /// With times to show them at, frames are repeated or dropped to keep to the nominal rate. But that is
  /// sometimes the rate of interlaced fields or of the container's clock, and then the mean rate is taken.
  void time_by_stamps(double nominal_rate) {
    const double seconds = index_.shown.length() * tick_seconds_;
    const double mean_rate = static_cast<double>(index_.packets - 1) / seconds;
    const double ratio = nominal_rate / mean_rate;
    rate_ = ratio < 0.9 || std::abs(ratio - 2) < 0.02 || nominal_rate > 240 ? mean_rate : nominal_rate;
    const double last_frames = static_cast<double>(index_.last_duration) * tick_seconds_ * rate_;
    frames_ = std::lround(seconds * rate_) + std::max<Index>(std::lround(last_frames), 1);
  }

  /// Without them, each packet is a frame.
  void time_by_count(double stated_rate) {
    const double seconds = index_.decoded.length() * tick_seconds_;
    const auto intervals = static_cast<double>(index_.packets - 1);
    rate_ =
        seconds > 0 && std::abs(seconds * stated_rate - intervals) > 3 ? intervals / seconds : stated_rate;
    frames_ = index_.packets;
  }

  /// Frames are chosen by their times, so a run that starts with a seek numbers them as a whole run would.
  /// The last frame is held for a moment, in case rounding leaves the video one short.
  [[nodiscard]] std::string filters_for(Block frames) const {
    const std::string clock =
        stamped() ? fmt::format("setpts=PTS-({}),fps={}", index_.shown.first, rate_) : "null";
    const char* const crop =
        settings_.fit == motion::Fit::crop ? "crop='min(iw,ih/sar)':'min(ih,iw*sar)'" : "null";
    return fmt::format(
        "{},tpad=stop=1:stop_mode=clone,trim=start_{}={},{},scale={side}:{side}:flags=lanczos+accurate_rnd+"
        "full_chroma_int",
        clock, stamped() ? "pts" : "frame", frames.first, crop, fmt::arg("side", motion::frame_side));
  }

  Path path_;
  FilmSettings settings_;
  VideoIndex index_;
  bool seekable_ = false;
  double tick_seconds_ = 0;
  double rate_ = 0;
  Index frames_ = 0;
};

}  // namespace

std::unique_ptr<Film> open_video(const Path& path, const FilmSettings& settings) {
  return std::make_unique<Video>(path, settings);
}

}  // namespace semcortex::io
