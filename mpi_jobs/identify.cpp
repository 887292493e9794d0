#include <set>

#include "semcortex/io/table.hpp"
#include "semcortex/job/command.hpp"
#include "semcortex/mapping/subject.hpp"
#include "semcortex/semantic/components.hpp"
#include "semcortex/semantic/identification.hpp"
#include "semcortex/voxelwise/responses.hpp"

namespace semcortex::identify_job {
namespace {

struct Settings {
  io::Path encoding;
  std::optional<io::Path> space;
  std::vector<Index> components{4, 8, 16, 32, 64, 128, 256, 512};
  Index resamples = 10;
  bool pooled_space = false;
  Index voxels = 2000;
  Index window = 9;
  Index tolerance = 1;
};

/// The voxels that can be used in both the training and the test data.
std::vector<Index> tested_voxels(const mapping::Subject& subject) {
  subject.require_test_data();
  std::vector<Index> voxels = subject.predicted_voxels(1);
  std::erase_if(voxels, [p = subject.column("p")](Index voxel) { return std::isnan(p[voxel]); });
  if (voxels.empty()) throw InputError("{}: no voxel has a test score", subject.folder().string());
  return voxels;
}

class Identification {
 public:
  Identification(const Settings& settings, job::Job& job)
      : settings_(settings),
        job_(job),
        subject_(settings.encoding, job),
        voxels_(tested_voxels(subject_)),
        experiment_(voxelwise::reopen_experiment(subject_.result(), job)),
        windows_(experiment_.test_runs(), settings.window, settings.tolerance) {
    check_lengths();
    if (settings.space) open_space();
  }

  void run() {
    job_.size("voxels", std::ssize(voxels_));
    job_.size("windows", window_count());
    job_.size("models", 1 + component_models());
    if (!job_.begin(needs())) return;
    responses_ = read_responses();
    if (space_) components_ = resample_components();
    const parallel::StageRows models = identify();
    job_.publish([&](job::Result& result) { publish(result, models); });
  }

 private:
  [[nodiscard]] Index window_count() const { return std::ssize(windows_.starts()); }
  [[nodiscard]] Index component_models() const { return std::ssize(sizes_) * settings_.resamples; }
  [[nodiscard]] Index features() const { return std::ssize(subject_.features()); }
  [[nodiscard]] Index samples() const { return experiment_.samples() + experiment_.test_samples(); }

  void check_lengths() const {
    if (window_count() == 0 || windows_.chance() == 1)
      throw InputError("{}: its {} test samples are too few to tell windows of {} apart\nLower --window.",
                       settings_.encoding.string(), experiment_.test_samples(), settings_.window);
    if (experiment_.samples() < 50)
      throw InputError("{}: has {} training samples, and 50 are needed to reserve a tenth",
                       settings_.encoding.string(), experiment_.samples());
  }

  void open_space() {
    space_.emplace(*settings_.space, subject_, settings_.pooled_space, job_);
    std::set<Index> sizes;
    for (const Index size : settings_.components) sizes.insert(std::min(size, space_->most_components()));
    sizes_.assign(sizes.begin(), sizes.end());
    if (job_.given("components") && sizes_.back() < std::ranges::max(settings_.components))
      job_.warn(fmt::format("The space has room for {} components, so no model has more.", sizes_.back()));
  }

  [[nodiscard]] job::Needs needs() const {
    const Index columns = features() * std::ssize(experiment_.delays);
    const Index side = std::min(samples(), columns);
    const Index chosen = std::min(settings_.voxels, std::ssize(voxels_));
    const Index fit = 20 * samples() * columns + 32 * side * side + 40 * samples() * chosen +
                      32 * window_count() * window_count();
    const Index pca = space_ ? 4 * features() * (space_->voxels() + 12 * features()) : 0;
    const Index shared =
        samples() * (2 * std::ssize(voxels_) + (space_ ? 8 * settings_.resamples * sizes_.back() : 0));
    return {.memory_per_rank = std::max(fit, pca),
            .memory_per_node = shared,
            .disk = shared + voxelwise::Responses::disk_bytes(experiment_),
            .core_seconds = 2.5e-10 * side * side * side + 1e-10 * samples() * side * std::ssize(voxels_)};
  }

  parallel::StageRows read_responses() {
    const voxelwise::Responses responses(experiment_, job_);
    const auto compute = [&](Block block, parallel::BlockRows& rows) {
      const voxelwise::VoxelResponses read =
          responses.read(std::span(voxels_).subspan(block.first, block.count));
      MatrixF series(block.count, samples());
      series << read.train.transpose(), read.test.mean.transpose();
      rows.matrix<std::int16_t>("responses") = encoding::rounded(series);
    };
    return job_.run(
        {.name = "cleaning",
         .unit = "voxels",
         .items = std::ssize(voxels_),
         .block_size = 496,  // A power of two would make the transposition miss the cache.
         .outputs = {parallel::row_per_item<std::int16_t>("responses", {encoding::rounded_width(samples())})},
         .compute = compute});
  }

  parallel::StageRows resample_components() {
    MatrixF weights;
    const auto compute = [&](Block block, parallel::BlockRows& rows) {
      if (weights.size() == 0) weights = space_->weights();
      const VectorF counts =
          semantic::resample_counts(weights.rows(), Random(job_.seed(), "space", block.first));
      const Matrix coordinates = semantic::feature_coordinates(
          experiment_.spaces, semantic::components_of(weights, counts, sizes_.back()));
      std::ranges::copy(values_of(coordinates), rows.values<double>("coordinates").begin());
    };
    return job_.run({.name = "components",
                     .unit = "resamples",
                     .items = settings_.resamples,
                     .outputs = {parallel::row_per_item<double>("coordinates", {samples(), sizes_.back()})},
                     .compute = compute});
  }

  /// Model 0 is the full one. The others count down, so that the slowest are dealt first.
  [[nodiscard]] encoding::Design design_of(Index model) const {
    if (model == 0) return experiment_.design();
    const Index place = component_models() - model;
    const ConstMapOf<double> coordinates(
        components_.matrix<double>("coordinates").row(place % settings_.resamples).data(), samples(),
        sizes_.back());
    return experiment_.design_of(semantic::projected_features(
        experiment_.spaces, coordinates.leftCols(sizes_[place / settings_.resamples])));
  }

  parallel::StageRows identify() {
    const Vector penalties = subject_.penalties()(voxels_);
    const auto compute = [&](Block block, parallel::BlockRows& rows) {
      const Matrix scores = windows_.summed(semantic::test_log_likelihoods(
          design_of(block.first), responses_.matrix<std::int16_t>("responses"), penalties, settings_.voxels));
      rows.values<double>("accuracy")[0] = windows_.accuracy(scores);
      for (Index window = 0; window < scores.rows(); ++window)
        scores.row(window).maxCoeff(&rows.values<Index>("matches")[window]);
    };
    return job_.run({.name = "models",
                     .unit = "models",
                     .items = 1 + component_models(),
                     .outputs = {parallel::row_per_item<double>("accuracy"),
                                 parallel::row_per_item<Index>("matches", {window_count()})},
                     .compute = compute});
  }

  void publish(job::Result& result, const parallel::StageRows& models) const {
    const Vector accuracy = models.matrix<double>("accuracy");
    result.summary().update({{"accuracy", accuracy[0]},
                             {"chance", windows_.chance()},
                             {"windows", window_count()},
                             {"voxels", std::min(settings_.voxels, std::ssize(voxels_))}});
    result.finding(fmt::format("The full model identifies {:.1f}% of {} windows; chance is {:.2f}%.",
                               100 * accuracy[0], window_count(), 100 * windows_.chance()));
    result.hdf5().write("window_starts", windows_.starts());
    result.hdf5().write("matches", Eigen::VectorX<Index>(models.matrix<Index>("matches").row(0)));
    result.hdf5().label_axes("matches", "window");
    io::TableWriter table({"components", "accuracy", "lowest", "highest", "chance"});
    if (space_) publish_components(result, table, accuracy.tail(component_models()).reverse());
    table.row("all", accuracy[0], accuracy[0], accuracy[0], windows_.chance());
    table.save(result.file("identification.tsv"));
  }

  void publish_components(job::Result& result, io::TableWriter& table, const Vector& accuracy) const {
    const Matrix by_size = ConstMapOf<double>(accuracy.data(), std::ssize(sizes_), settings_.resamples);
    result.hdf5().write("component_counts", sizes_);
    result.hdf5().write("component_accuracy", by_size);
    result.hdf5().label_axes("component_accuracy", "component count, resample");
    result.summary()["subject_left_out"] = space_->leaves_subject_out();
    for (Index at = 0; at < by_size.rows(); ++at) {
      const auto own = by_size.row(at);
      table.row(sizes_[at], own.mean(), own.minCoeff(), own.maxCoeff(), windows_.chance());
      result.summary()["accuracy_by_components"][std::to_string(sizes_[at])] = own.mean();
      result.finding(fmt::format("With {} component{}: {:.1f}%.", sizes_[at], sizes_[at] == 1 ? "" : "s",
                                 100 * own.mean()));
    }
  }

  const Settings& settings_;
  job::Job& job_;
  mapping::Subject subject_;
  std::vector<Index> voxels_;
  voxelwise::Experiment experiment_;
  semantic::Windows windows_;
  std::optional<mapping::StoredSpace> space_;
  std::vector<Index> sizes_;
  parallel::StageRows responses_;
  parallel::StageRows components_;
};

class Identify final : public job::Command {
 public:
  void define(cli::Options& options) override {
    options.analysis("encoding", settings_.encoding, "A result of encode that has test data.")
        .required()
        .shown_as("DIR");
    options.analysis("space", settings_.space, "A result of semantic-space, for models of a few components.")
        .shown_as("DIR");
    options.analysis("components", settings_.components, "The sizes of those models.").at_least(1);
    options.analysis("resamples", settings_.resamples, "Bootstrap resamples of the space.")
        .at_least(1)
        .at_most(1000);
    options.analysis("pooled-space", settings_.pooled_space, "Keep this subject's own voxels in the space.");
    options.analysis("voxels", settings_.voxels, "How many of the best-predicted voxels to use.").at_least(1);
    options.analysis("window", settings_.window, "The samples in a window.").at_least(1).at_most(1e6);
    options.analysis("tolerance", settings_.tolerance, "By how many samples a right match may be off.")
        .at_least(0);
    options.preset("huth2012", {});
  }

  void run(job::Job& job) override {
    if (job.given("components") && !settings_.space) throw InputError("--components needs --space");
    Identification(settings_, job).run();
  }

 private:
  Settings settings_;
};

const job::Registration<Identify> registration(
    "identify", "Tell from test responses which part of the stimuli was shown.");

}  // namespace
}  // namespace semcortex::identify_job
