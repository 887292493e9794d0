#include "semcortex/io/film.hpp"
#include "semcortex/io/table.hpp"
#include "semcortex/job/command.hpp"
#include "semcortex/motion/energy.hpp"

namespace semcortex::motion_model {
enum class FilterSet { paper, later };
}

template <>
struct semcortex::cli::Choices<semcortex::motion_model::FilterSet> {
  static constexpr std::array names{"2139", "6555"};
};

template <>
struct semcortex::cli::Choices<semcortex::motion::Fit> {
  static constexpr std::array names{"stretch", "crop"};
};

namespace semcortex::motion_model {
namespace {

struct Run {
  std::unique_ptr<io::Film> film;
  motion::Timing timing;
  Index samples = 0;
};

class MotionModel : public job::Command {
 public:
  void define(cli::Options& options) override {
    options
        .analysis("video", videos_,
                  "For each run, a video or an array of frames (.npy, or FILE:NAME in HDF5).")
        .required()
        .shown_as("FILE ...");
    options.analysis("tr", tr_seconds_, "Seconds from one volume to the next.")
        .required()
        .above(0)
        .shown_as("SECONDS");
    options
        .analysis("fps", film_.frames_per_second,
                  "Frames shown a second. An array needs it; a video has its own.")
        .above(0);
    options.analysis("filters", filter_set_, "The paper's pyramid, or the later and finer one.");
    options
        .analysis("samples", samples_,
                  "Volumes in each run; one number serves for all. By default, all that the film fills.")
        .at_least(1);
    options.analysis("fit", film_.fit, "Make a picture square by stretching it, or by keeping its centre.");
    options
        .analysis("white", film_.white,
                  "The level of white in an array. By default 255 for bytes, and otherwise 1.")
        .above(0);
  }

  void run(job::Job& job) override {
    open_runs(job);
    bank_ =
        motion::FilterBank(filter_set_ == FilterSet::paper ? motion::pyramid_2139() : motion::pyramid_6555());
    const std::vector<motion::Filter>& filters = bank_.filters;
    const parallel::Stage stage = energy_stage(std::ssize(filters));
    const Index row_bytes = std::ssize(filters) * Index{sizeof(float)};
    job.size("samples", stage.items);
    job.size("filters", std::ssize(filters));
    if (!job.begin({.memory_per_rank = io::frame_buffer_bytes + 2 * longest_block_ * row_bytes,
                    .disk = stage.items * row_bytes,
                    .core_seconds = 4e-3 * frames_}))
      return;
    const parallel::StageRows rows = job.run(stage);
    job.publish([&](job::Result& result) { publish(result, filters, stage.items); }, &rows);
  }

 private:
  void open_runs(job::Job& job) {
    if (samples_.size() > 1 && samples_.size() != videos_.size())
      throw InputError("--samples has {} numbers for {} videos", samples_.size(), videos_.size());
    for (std::size_t i = 0; i < videos_.size(); ++i) {
      Run& run = runs_.emplace_back(Run{io::open_film(videos_[i], film_), {}, 0});
      run.timing = {run.film->frames(), run.film->frames_per_second(), tr_seconds_};
      const auto asked = samples_.empty() ? std::nullopt : std::optional(samples_[i % samples_.size()]);
      run.samples =
          in_context(videos_[i].describe(), [&] { return motion::checked_samples(run.timing, asked); });
      if (!asked && run.samples < run.timing.samples_begun())
        job.warn(fmt::format("{}: its last frames do not fill a TR and are left out; --samples {} keeps them",
                             videos_[i].describe(), run.samples + 1));
      frames_ += run.timing.frames;
    }
    job.size("frames", frames_);
  }

  parallel::Stage energy_stage(Index filters) {
    parallel::Stage stage{
        .name = "energies",
        .unit = "samples",
        .items = 0,
        .outputs = {parallel::row_per_item<float>("features", {filters}),
                    parallel::row_per_item<float>("total")},
        .may_become_result = true,
        .compute = [this](Block samples, parallel::BlockRows& rows) { compute(samples, rows); }};
    for (const Run& run : runs_) {
      const Index step = run.timing.samples_holding(run.film->frames_per_share());
      for (Index first = 0; first < run.samples; first += step)
        stage.block_starts.push_back(stage.items + first);
      longest_block_ = std::max(longest_block_, std::min(step, run.samples));
      onsets_.push_back(std::exchange(stage.items, stage.items + run.samples));
    }
    return stage;
  }

  void compute(Block samples, parallel::BlockRows& rows) const {
    const Index number = std::ranges::upper_bound(onsets_, samples.first) - onsets_.begin() - 1;
    const Run& run = runs_[number];
    samples.first -= onsets_[number];
    const motion::FrameSource frames = run.film->read(motion::frames_needed(run.timing, samples));
    rows.matrix<float>("features") = motion::mean_energies(bank_, run.timing, samples, frames);
    rows.matrix<float>("total") = motion::total_energy(rows.matrix<float>("features"));
  }

  void publish(job::Result& result, const std::vector<motion::Filter>& filters, Index samples) const {
    result.hdf5().label_axes("features", "sample, filter");
    result.hdf5().label_axes("total", "sample");
    result.hdf5().write("run_onsets", onsets_);
    write_filters(result, filters);
    result.summary()["filters"] = filters.size();
    for (const Run& run : runs_) {
      result.summary()["samples"].push_back(run.samples);
      result.summary()["frames"].push_back(run.timing.frames);
      result.summary()["frames_per_second"].push_back(run.timing.frames_per_second);
    }
    result.finding(
        fmt::format("{} filters over {} samples, from {} frames.", filters.size(), samples, frames_));
  }

  static void write_filters(job::Result& result, const std::vector<motion::Filter>& filters) {
    io::TableWriter table({"name", "x", "y", "sigma", "cycles_per_image", "hertz", "direction_degrees"});
    std::vector<std::string> names;
    for (const motion::Filter& filter : filters)
      table.row(names.emplace_back(motion::name_of(filter)), filter.x, filter.y, filter.sigma,
                filter.cycles_per_image, filter.hertz, filter.direction_degrees);
    table.save(result.file("filters.tsv"));
    result.hdf5().write("filters", names);
  }

  std::vector<io::MatrixSource> videos_;
  double tr_seconds_ = 0;
  io::FilmSettings film_;
  FilterSet filter_set_ = FilterSet::paper;
  std::vector<Index> samples_;

  motion::FilterBank bank_{motion::Pyramid()};
  std::vector<Run> runs_;
  std::vector<Index> onsets_;
  Index frames_ = 0;
  Index longest_block_ = 0;
};

const job::Registration<MotionModel> registration("motion-model", "Compute motion energy from video.");

}  // namespace
}  // namespace semcortex::motion_model
