#include "semcortex/encoding/banded.hpp"
#include "semcortex/job/command.hpp"
#include "semcortex/mapping/charts.hpp"
#include "semcortex/voxelwise/publishing.hpp"

namespace semcortex::encode_job {
enum class PenaltyPer { voxel, all };
}

template <>
struct semcortex::cli::Choices<semcortex::encode_job::PenaltyPer> {
  static constexpr std::array names{"voxel", "all"};
};

template <>
struct semcortex::cli::Choices<semcortex::encoding::Score> {
  static constexpr std::array names{"mse", "r"};
};

namespace semcortex::encode_job {
namespace {

std::vector<double> parse_penalties(const std::string& text) {
  const std::vector<std::string_view> parts = split(text, ':');
  const auto penalty = [&](std::string_view part) {
    const double value = to_number(trimmed(part)).value_or(0);
    if (value >= 1e-30 && value <= 1e30) return value;
    throw InputError(
        "--penalties {}: a penalty is a number from 1e-30 to 1e30\n  Give the penalties themselves, "
        "not their exponents, as in 1:1e6:20.",
        text);
  };
  if (parts.size() == 1) return {penalty(parts[0])};
  const Index count = parts.size() == 3 ? to_integer(trimmed(parts[2])).value_or(0) : 0;
  if (count < 1 || count > 500 || (count == 1) != (penalty(parts[0]) == penalty(parts[1])))
    throw InputError("--penalties {}: expected one number, or FIRST:LAST:COUNT with a count from 2 to 500",
                     text);
  return encoding::logarithmic_grid(std::min(penalty(parts[0]), penalty(parts[1])),
                                    std::max(penalty(parts[0]), penalty(parts[1])), count);
}

void declare(job::Job& job, const voxelwise::Experiment& experiment) {
  for (const io::Path& file : experiment.files) job.input(file);
  for (const std::string& warning : experiment.warnings) job.warn(warning);
  job.size("voxels", experiment.voxels());
  job.size("samples", experiment.samples());
  job.size("runs", std::ssize(experiment.training.runs));
  job.size("features", std::ssize(experiment.feature_names()));
  job.size("delays", std::ssize(experiment.delays));
  job.size("test samples", experiment.test_samples());
}

class Encode final : public job::Command {
 public:
  void define(cli::Options& options) override {
    inputs_.define(options);
    options
        .analysis("penalties", penalties_,
                  "A logarithmic grid, or one number. By default scaled to the design.")
        .shown_as("FIRST:LAST:COUNT");
    options.analysis("penalty-per", penalty_per_, "Choose a penalty for each voxel, or one for all.");
    options.analysis("score", score_, "Choose by least squared error, or by largest r.");
    options.analysis("folds", folds_, "Use this many contiguous folds rather than the runs.")
        .at_least(2)
        .at_most(1000);
    options.analysis("nested", nested_,
                     "Also estimate r by nested cross-validation, which refits for each fold.");
    options.analysis("banded", banded_, "Give each feature space a penalty of its own.");
    options
        .analysis(
            "band-candidates", band_candidates_,
            "Ratios between the spaces' penalties to try. By default 10 for each space after the first.")
        .at_least(1)
        .at_most(1000);
    options.analysis("shuffles", shuffles_, "Block permutations for the p of the held-out r.")
        .at_least(1)
        .at_most(1e6);
    options.analysis("no-weights", no_weights_, "Leave the weights out of the result.");
    figures_.define(options);
    options.preset("huth2012", {{"tr", "2.0045"},
                                {"delays", "2,3,4"},
                                {"detrend-seconds", "120"},
                                {"penalty-per", "all"},
                                {"score", "r"}});
  }

  void run(job::Job& job) override {
    const voxelwise::Experiment experiment = open(job);
    const voxelwise::FitSettings settings = fit_settings(std::ssize(experiment.spaces));
    const mapping::FigureData figure_data(figures_, experiment, job);
    declare(job, experiment);
    if (!job.begin(voxelwise::needs_of_fit(experiment, settings))) return;

    const voxelwise::Responses responses(experiment, job);
    const voxelwise::Problem problem{"",
                                     experiment.design(),
                                     std::ssize(experiment.delays),
                                     experiment.training.runs,
                                     experiment.voxels(),
                                     [&](std::span<const Index> voxels) { return responses.read(voxels); }};
    const voxelwise::Fits fits = voxelwise::fit_voxels(job, problem, settings);
    const auto nested_r =
        nested_ ? std::optional(voxelwise::nested_cv_r(job, problem, settings)) : std::nullopt;
    job.publish(
        [&](job::Result& result) {
          voxelwise::publish_fit(result, experiment, settings, fits.grid, nested_r);
          figure_data.store(result);
        },
        &fits.rows);
  }

 private:
  /// The preset's TR gives way to a header's.
  [[nodiscard]] voxelwise::Experiment open(const job::Job& job) const {
    voxelwise::InputSettings inputs = inputs_;
    if (!job.given("tr")) inputs.tr_seconds.reset();
    return voxelwise::open_experiment(inputs, inputs_.tr_seconds);
  }

  [[nodiscard]] voxelwise::FitSettings fit_settings(Index spaces) const {
    const bool banded = banded_ || band_candidates_;
    if (banded && spaces < 2) throw InputError("banded ridge needs two or more feature spaces");
    return {
        .penalties = penalties_ ? parse_penalties(*penalties_) : std::vector<double>(),
        .score = score_,
        .shared_penalty = penalty_per_ == PenaltyPer::all,
        .band_candidates = banded ? band_candidates_.value_or(encoding::default_candidate_count(spaces)) : 0,
        .folds = folds_.value_or(0),
        .shuffles = shuffles_,
        .keep_weights = !no_weights_};
  }

  voxelwise::InputSettings inputs_;
  mapping::FigureSettings figures_;
  std::optional<std::string> penalties_;
  PenaltyPer penalty_per_ = PenaltyPer::voxel;
  encoding::Score score_ = encoding::Score::mse;
  std::optional<Index> folds_;
  bool nested_ = false;
  bool banded_ = false;
  std::optional<Index> band_candidates_;
  Index shuffles_ = 10000;
  bool no_weights_ = false;
};

const job::Registration<Encode> registration("encode",
                                             "Fit a ridge encoding model to every voxel, and test it.");

}  // namespace
}  // namespace semcortex::encode_job
