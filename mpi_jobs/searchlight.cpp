#include "searchlight_results.hpp"
#include "searchlight_stages.hpp"
#include "semcortex/inputs/group_mask.hpp"
#include "semcortex/inputs/masks.hpp"
#include "semcortex/inputs/models.hpp"
#include "semcortex/inputs/study.hpp"
#include "semcortex/job/command.hpp"
#include "semcortex/rsa/pairs.hpp"
#include "semcortex/stats/multiple_tests.hpp"

template <>
struct semcortex::cli::Choices<semcortex::rsa::PValues> {
  static constexpr std::array names{"counted", "normal"};
};

namespace semcortex::searchlight_command {
namespace {

struct Settings {
  io::Path study;
  io::Path mask;
  inputs::ModelSettings models;
  double radius_mm = 9;
  Index shuffles = 10'000;
  rsa::Distance distance = rsa::Distance::correlation;
  std::optional<rsa::Noise> noise;
  bool independent_shuffles = false;
  bool zscore_volumes = false;
  rsa::PValues p_values = rsa::PValues::counted;
  Levels levels;
  std::vector<cli::Named<io::Path>> expected;
};

class SearchlightCommand : public job::Command {
 public:
  void define(cli::Options& options) override {
    options
        .analysis(
            "study", settings_.study,
            "A table with a row for each volume: subject, condition, file, and optionally run and volume.")
        .required();
    options
        .analysis("mask", settings_.mask,
                  "The voxels to search. {subject} stands for each subject's name, and those masks are "
                  "intersected.")
        .required();
    settings_.models.define(options);
    options.analysis("radius-mm", settings_.radius_mm, "Sphere radius, boundary included.")
        .above(0)
        .at_most(100);
    options
        .analysis("shuffles", settings_.shuffles,
                  "Label shuffles; all of them, where there are no more. Raise it to extend a result.")
        .at_least(1)
        .at_most(1e8)
        .extendable();
    options.analysis("independent-shuffles", settings_.independent_shuffles,
                     "Draw each shuffle on its own, not in families of four. Slower.");
    options.analysis("distance", settings_.distance, "The distance between two brain patterns.");
    options.analysis("noise", settings_.noise,
                     "The noise that mahalanobis (shrunk by default) and crossnobis (none) divide by.");
    options.analysis("zscore-volumes", settings_.zscore_volumes,
                     "Z-score each volume over the mask before runs are averaged.");
    options.analysis(
        "p-values", settings_.p_values,
        "Count the shuffles, or take the normal tail of z as the paper did, which is too small.");
    options.analysis("fdr", settings_.levels.fdr, "The false discovery rate that the summary reports.")
        .above(0)
        .at_most(1);
    options.analysis("alpha", settings_.levels.fwe, "The family-wise error rate that the summary reports.")
        .above(0)
        .at_most(1);
    options.analysis(
        "expected", settings_.expected,
        "A mask of where the named model should fit. The summary says how much of it was found.");
    options.preset("anderson2015", {{"zscore-volumes", "true"},
                                    {"shuffles", "500"},
                                    {"independent-shuffles", "true"},
                                    {"p-values", "normal"},
                                    {"fdr", "0.1"}});
  }

  void run(job::Job& job) override {
    read_headers(job);
    const rsa::Shuffles shuffles(std::ssize(conditions_), settings_.shuffles, job.seed());
    if (!job.begin(announce(job, shuffles))) return;
    const parallel::StageRows patterns = job.run(load_stage());
    if (const auto path = job.extended_result(); path && !shuffles.exhaustive())
      earlier_.emplace(io::Hdf5File::open(*path));
    const Index shuffles_done = earlier_ ? earlier_->shape(dataset(0, "null_max")).at(0) : 0;

    const rsa::ShuffleFamilies families(shuffles, !settings_.independent_shuffles, job.seed());
    Search search(sphere_rdms(job, patterns), models_, families, shuffles_done);
    const parallel::Stage spheres = search.sphere_stage();
    const parallel::StageRows observed = job.run(spheres);
    check_defined(job, observed);
    if (const parallel::Stage rest = search.shuffle_stage(spheres); rest.items > 0) job.run(rest);
    job.publish([&](job::Result& result) {
      describe(result, search.centres(), shuffles);
      result.summary()["shuffle_family_size"] = families.size();
      write_spheres(result, search.centres(), observed.values<std::int32_t>("size"));
      for (Index model = 0; model < std::ssize(models_); ++model)
        write_statistics(result, search, observed, model, shuffles);
    });
  }

 private:
  [[nodiscard]] bool keeps_runs() const { return rsa::needs_runs(settings_.distance); }
  [[nodiscard]] Index runs_of(const inputs::Subject& subject) const {
    return keeps_runs() ? std::ssize(subject.runs) : 1;
  }
  [[nodiscard]] std::string dataset(Index model, const char* name) const {
    return fmt::format("models/{}/{}", models_[model].name, name);
  }

  void read_headers(job::Job& job) {
    if (settings_.noise && !keeps_runs())
      throw InputError("--noise applies only to --distance mahalanobis and crossnobis");
    study_ = inputs::read_study(settings_.study);
    const inputs::Conditions conditions =
        inputs::choose_conditions(settings_.models, study_.conditions, settings_.study.string());
    conditions_ = conditions.labels;
    if (conditions_.size() < 3 || std::ssize(conditions_) > rsa::most_conditions) {
      throw InputError("{}: has {} conditions, but a searchlight takes 3 to {}", conditions.origin,
                       conditions_.size(), rsa::most_conditions);
    }
    inputs::select_conditions(study_, conditions_, keeps_runs());
    models_ = inputs::read_models(settings_.models, conditions);
    if (models_.empty())
      throw InputError("there is no model\nGive --model, --model-rdm or --model-similarity.");
    read_mask(job);
    read_expected();
    job.survey(std::ssize(study_.subjects), [&](Index subject) {
      inputs::check_alignment(study_.subjects[subject], mask_);
      return std::string();
    });
    for (const io::Path& file : study_.files) job.input(file);
    for (const inputs::Subject& subject : study_.subjects)
      row_size_ = std::max(row_size_, runs_of(subject) * std::ssize(conditions_));
  }

  void read_mask(job::Job& job) {
    inputs::GroupMask group = inputs::read_group_mask(settings_.mask, study_);
    mask_ = std::move(group.mask);
    for (const io::Path& file : group.files) job.input(file);
    sphere_size_ = brain::Spheres(mask_, settings_.radius_mm).full_size();
    if (sphere_size_ >= rsa::fewest_voxels(settings_.distance)) return;
    throw InputError(
        "{}: a radius of {} mm holds {} voxel, too few for a pattern\nthe mask is {}\n--radius-mm is in "
        "millimetres, not voxels.",
        settings_.mask.string(), settings_.radius_mm, sphere_size_, mask_.grid.describe());
  }

  void read_expected() {
    for (const cli::Named<io::Path>& region : settings_.expected) {
      if (std::ranges::find(models_, region.name, &inputs::Model::name) == models_.end())
        throw InputError("--expected: there is no model named {}", region.name);
      const brain::Mask own = inputs::read_mask(region.value);
      expected_[region.name] =
          in_context(region.value.string(), [&] { return brain::intersection(mask_, own); });
    }
  }

  job::Needs announce(job::Job& job, const rsa::Shuffles& shuffles) const {
    const Index subjects = std::ssize(study_.subjects);
    job.size("subjects", subjects);
    job.size("conditions", shuffles.conditions());
    job.size("mask voxels", mask_.size());
    job.size("voxels in a whole sphere", sphere_size_);
    job.size("models", std::ssize(models_));
    job.size("shuffles", shuffles.count());
    if (const double least =
            stats::permutation_p(shuffles.exhaustive() ? 1 : 0, shuffles.count(), shuffles.exhaustive());
        least > settings_.levels.fwe) {
      job.warn(fmt::format("{} shuffles give no p-value under {:.3g}, so nothing can be significant at {}",
                           shuffles.count(), least, settings_.levels.fwe));
    }
    const Index subject_bytes = mask_.size() * row_size_ * 4;
    const Index result_bytes = std::ssize(models_) * 8 * (8 * mask_.size() + shuffles.count());
    const Index block_bytes = rsa::plan_search(mask_.size(), shuffles.conditions()).block_bytes;
    return {.memory_per_rank =
                std::max(4 * subject_bytes, block_bytes) + 3 * result_bytes + 16 * mask_.grid.voxel_count(),
            .memory_per_node = subjects * subject_bytes,
            .disk = subjects * subject_bytes + 3 * result_bytes};
  }

  [[nodiscard]] parallel::Stage load_stage() const {
    return {.name = "patterns",
            .unit = "subjects",
            .items = std::ssize(study_.subjects),
            .outputs = {parallel::row_per_item<float>("patterns", {mask_.size(), row_size_})},
            .compute = [this](Block block, parallel::BlockRows& rows) {
              const MatrixF patterns = inputs::read_patterns(study_.subjects[block.first], conditions_, mask_,
                                                             {keeps_runs(), settings_.zscore_volumes});
              MapOf<float>(rows.values<float>("patterns").data(), mask_.size(), row_size_)
                  .leftCols(patterns.cols()) = patterns;
            }};
  }

  rsa::SphereRdms sphere_rdms(job::Job& job, const parallel::StageRows& patterns) const {
    std::vector<rsa::Responses<float>> subjects;
    for (const inputs::Subject& subject : study_.subjects) {
      subjects.push_back({row_of(patterns.matrix<float>("patterns"), std::ssize(subjects)).data(),
                          runs_of(subject), std::ssize(conditions_), row_size_});
    }
    brain::Members usable = rsa::usable_voxels(subjects, mask_.size());
    if (usable.empty())
      throw InputError("{}: each of its voxels is NaN or constant in some subject of {}",
                       settings_.mask.string(), settings_.study.string());
    if (const Index dropped = mask_.size() - std::ssize(usable); dropped > 0) {
      job.warn(fmt::format("{} of the mask's {} voxels are NaN or constant in some subject, and are left out",
                           dropped, mask_.size()));
    }
    const rsa::Noise noise = settings_.noise.value_or(rsa::default_noise(settings_.distance));
    return {mask_, std::move(usable), settings_.radius_mm, std::move(subjects), settings_.distance, noise};
  }

  void check_defined(job::Job& job, const parallel::StageRows& observed) {
    const auto rho = observed.matrix<double>("rho").col(0);
    undefined_spheres_ = rho.array().isNaN().count();
    constexpr const char* causes = "too few voxels, a constant pattern, or a constant dissimilarity matrix";
    if (undefined_spheres_ == rho.size())
      throw InputError("{}: every sphere has {}", settings_.study.string(), causes);
    if (undefined_spheres_ > 0)
      job.warn(fmt::format("{} spheres have {}; they are NaN and count in no correction", undefined_spheres_,
                           causes));
  }

  void describe(job::Result& result, const brain::Mask& centres, const rsa::Shuffles& shuffles) const {
    std::vector<std::string> subjects;
    for (const inputs::Subject& subject : study_.subjects) subjects.push_back(subject.name);
    result.hdf5().write("subjects", subjects);
    result.hdf5().write("conditions", conditions_);
    result.summary() = {{"inference", "labels"},
                        {"shuffles", shuffles.count()},
                        {"exhaustive", shuffles.exhaustive()},
                        {"dropped_voxels", mask_.size() - centres.size()},
                        {"undefined_spheres", undefined_spheres_}};
    result.finding(fmt::format("Inference is by {}{} label shuffles, and so speaks of these subjects only.",
                               shuffles.exhaustive() ? "all " : "", shuffles.count()));
  }

  void write_statistics(job::Result& result, const Search& search, const parallel::StageRows& observed,
                        Index model, const rsa::Shuffles& shuffles) const {
    auto at_least = earlier_ ? earlier_->read<std::int64_t>(dataset(model, "at_least"))
                             : std::vector<std::int64_t>(search.centres().size());
    auto null_max = earlier_ ? earlier_->read<double>(dataset(model, "null_max")) : std::vector<double>();
    search.collect(model, at_least, null_max);
    const rsa::SearchlightMaps maps = rsa::searchlight_maps(
        observed.matrix<double>("rho").col(model), observed.matrix<double>("z").col(model), at_least,
        null_max, shuffles.exhaustive(), settings_.p_values);
    write_model(result, models_[model].name, maps, search.centres(), settings_.levels);
    if (const auto region = expected_.find(models_[model].name); region != expected_.end()) {
      write_recovery(result, region->first,
                     rsa::recovery(maps.p_fwe, settings_.levels.fwe, search.centres(), region->second,
                                   settings_.radius_mm));
    }
    io::Hdf5File& file = result.hdf5();
    file.write(dataset(model, "at_least"), at_least);
    file.label_axes(dataset(model, "at_least"), "sphere");
    file.write(dataset(model, "null_max"), null_max);
    file.label_axes(dataset(model, "null_max"), "shuffle");
    file.write(dataset(model, "rdm"), rsa::square_form(values_of(models_[model].rdm)));
    file.label_axes(dataset(model, "rdm"), "condition, condition");
  }

  Settings settings_;
  inputs::Study study_;
  std::vector<std::string> conditions_;
  std::vector<inputs::Model> models_;
  brain::Mask mask_;
  std::map<std::string, brain::Mask> expected_;
  Index sphere_size_ = 0;
  Index row_size_ = 0;
  Index undefined_spheres_ = 0;
  std::optional<io::Hdf5File> earlier_;
};

const job::Registration<SearchlightCommand> registration("searchlight",
                                                         "Map where local patterns follow each model.");

}  // namespace
}  // namespace semcortex::searchlight_command
