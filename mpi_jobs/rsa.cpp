#include <algorithm>
#include <set>

#include "rsa_results.hpp"
#include "semcortex/core/text.hpp"
#include "semcortex/inputs/comparison.hpp"
#include "semcortex/inputs/derived_models.hpp"
#include "semcortex/inputs/predictions.hpp"
#include "semcortex/job/command.hpp"
#include "semcortex/stats/multiple_tests.hpp"

template <>
struct semcortex::cli::Choices<semcortex::rsa::DifferenceTest> {
  static constexpr std::array names{"bootstrap", "t2"};
};

namespace semcortex::rsa_command {
namespace {

struct Settings {
  inputs::BrainSettings brains;
  inputs::ModelSettings models;
  std::vector<Index> stable_voxels;
  std::optional<io::Path> classes;
  std::optional<io::Path> hypotheses;
  rsa::Distance distance = rsa::Distance::correlation;
  std::optional<rsa::Noise> noise;
  rsa::Comparison comparison = rsa::Comparison::spearman;
  rsa::DifferenceTest difference_test = rsa::DifferenceTest::bootstrap;
  Index shuffles = 10'000;
  Index bootstraps = 1'000;
  double alpha = 0.05;
  bool within_classes = false;
  bool partial = false;
  bool residuals = false;
  bool word_length = false;
};

/// One level, from its models to its finished stages.
struct LevelWork {
  std::string name;
  std::vector<std::string> conditions;
  std::vector<Vector> models;
  rsa::Shuffles shuffles;
  std::optional<rsa::Level> level = {};
  parallel::Sums<std::int64_t> at_least{0};
};

/// Some shuffles of one question in some cells.
struct ShuffleTask {
  LevelWork* work;
  Index question;
  Block cells;
  Block shuffles;
};

class RsaCommand : public job::Command {
 public:
  void define(cli::Options& options) override {
    settings_.brains.define(options);
    settings_.models.define(options);
    options
        .analysis("stable-voxels", settings_.stable_voxels,
                  "Use this many of each region's most stable voxels; several counts are analysed in turn.")
        .at_least(2);
    options.analysis("classes", settings_.classes, "A table (condition, class). Adds the class level.");
    options.analysis("distance", settings_.distance, "The distance between two brain patterns.");
    options.analysis("noise", settings_.noise,
                     "The noise that mahalanobis (shrunk by default) and crossnobis (none) divide by.");
    options.analysis("comparison", settings_.comparison, "How a brain's RDM is compared with a model's.");
    options
        .analysis("shuffles", settings_.shuffles,
                  "Label shuffles and sign flips; all of them, where there are no more.")
        .at_least(1)
        .at_most(1e8);
    options.analysis("shuffle-within-classes", settings_.within_classes,
                     "Move items only within their class, to test for structure beyond the classes.");
    options
        .analysis("bootstraps", settings_.bootstraps,
                  "Resamplings of subjects and conditions, for intervals and model comparison.")
        .at_least(0)
        .at_most(1e6);
    options.analysis("difference-test", settings_.difference_test,
                     "The test that decides between two models. t2 is the paper's, and too liberal.");
    options.analysis("partial", settings_.partial, "Also test each model with the others held constant.");
    options.analysis("residuals", settings_.residuals,
                     "Also test each model on what each other model leaves of the brain.");
    options.analysis("word-length", settings_.word_length,
                     "Add the control model word_length, from the conditions' labels.");
    options.analysis("hypotheses", settings_.hypotheses,
                     "A table (region, prediction) such as LVTC, image > text.");
    options.analysis("alpha", settings_.alpha, "The significance level and false discovery rate.")
        .above(0)
        .at_most(1);
    const auto shipped = [](const char* name) {
      return job::shipped_file(io::Path("anderson2015") / name).string();
    };
    options.preset("anderson2015", {{"regions", shipped("regions.tsv")},
                                    {"classes", shipped("classes.tsv")},
                                    {"hypotheses", shipped("hypotheses.tsv")},
                                    {"stable-voxels", "50,100,200,400"},
                                    {"zscore-volumes", "true"},
                                    {"difference-test", "t2"},
                                    {"residuals", "true"},
                                    {"word-length", "true"}});
  }

  void run(job::Job& job) override {
    settle_options(job);
    brains_ = inputs::Brains::open(settings_.brains, settings_.models, method_);
    read_levels(job);
    check_levels(job);
    if (!job.begin(announce(job))) return;
    const parallel::StageRows rdms = job.run(rdm_stage());
    for (LevelWork& work : levels_) start_level(job, rdms, work);
    const parallel::StageRows observed = job.run(observe_stage());
    job.run(shuffle_stage());
    const parallel::StageRows samples =
        settings_.bootstraps > 0 ? job.run(bootstrap_stage(job.seed())) : parallel::StageRows();
    job.publish([&](job::Result& result) {
      const Report report = conclude(job.seed(), observed, samples);
      write_tables(report, result);
      write_arrays(report, result);
      write_voxel_counts(rdms.matrix<Index>("voxels"), rdms.matrix<Index>("left_out").sum(), result);
      if (settings_.classes) result.hdf5().write("item/class", classes_.of_condition);
      result.summary()["difference_test"] = cli::name_of(settings_.difference_test);
    });
  }

 private:
  [[nodiscard]] const inputs::Brains::Layout& layout() const { return brains_->layout(); }
  [[nodiscard]] Index subjects() const { return std::ssize(layout().subjects); }
  [[nodiscard]] Index cells() const {
    return std::ssize(layout().regions) * std::ssize(method_.voxel_counts);
  }

  /// Refuses options that cannot apply, and drops those that only the preset set.
  void settle_options(const job::Job& job) {
    if (!settings_.brains.regions.atlas && !job.given("regions")) settings_.brains.regions.table.reset();
    if (settings_.brains.matrices.any()) {
      for (const char* option :
           {"stable-voxels", "distance", "noise", "zscore-volumes", "zscore-voxels", "keep-constant-voxels"})
        if (job.given(option))
          throw InputError("--{} needs patterns, and --brain-rdm gives finished matrices", option);
      settings_.stable_voxels.clear();
    }
    if (settings_.noise && !rsa::needs_runs(settings_.distance))
      throw InputError("--noise needs --distance mahalanobis or crossnobis");
    if (settings_.within_classes && !settings_.classes)
      throw InputError("--shuffle-within-classes needs --classes");
    if (settings_.partial && !rsa::is_dot_product(settings_.comparison))
      throw InputError(
          "--partial cannot use Kendall's tau\nUse --comparison spearman for a partial rank correlation.");
    const std::set<Index> counts(settings_.stable_voxels.begin(), settings_.stable_voxels.end());
    if (!counts.empty()) method_.voxel_counts.assign(counts.begin(), counts.end());
    method_.distance = settings_.distance;
    method_.noise = settings_.noise.value_or(rsa::default_noise(settings_.distance));
  }

  void read_levels(job::Job& job) {
    const std::vector<std::string>& items = layout().conditions.labels;
    const std::vector<inputs::Model> models = inputs::read_models(settings_.models, layout().conditions);
    if (models.empty()) throw InputError("give a model with --model, --model-rdm or --model-similarity");
    if (settings_.classes) classes_ = inputs::read_classes(*settings_.classes, items);
    std::vector<Index> blocks;
    for (const Index owner : settings_.within_classes ? classes_.of_condition : std::vector<Index>())
      blocks.push_back(owner + 1);
    levels_.push_back(
        {"item", items, {}, rsa::Shuffles(std::ssize(items), settings_.shuffles, job.seed(), blocks)});
    for (const inputs::Model& model : models) {
      model_names_.push_back(model.name);
      correlations_.push_back(model.features.size() > 0 &&
                              settings_.models.distance == rsa::Distance::correlation);
      levels_[0].models.push_back(model.rdm);
    }
    given_models_ = std::ssize(models);
    if (settings_.classes) add_class_level(job, models);
    if (settings_.word_length) add_word_length(job);
    if (settings_.hypotheses)
      hypotheses_ = inputs::read_hypotheses(*settings_.hypotheses, layout().regions, model_names_,
                                            !job.given("hypotheses"));
  }

  void add_class_level(job::Job& job, const std::vector<inputs::Model>& models) {
    LevelWork work{"class",
                   classes_.names,
                   {},
                   rsa::Shuffles(std::ssize(classes_.names), settings_.shuffles, job.seed())};
    try {
      if (classes_.names.size() < 3)
        throw InputError("{}: has {} classes, and the class level needs 3", settings_.classes->string(),
                         classes_.names.size());
      for (const inputs::Model& model : models)
        work.models.push_back(inputs::class_level_rdm(model, classes_, settings_.models.distance));
    } catch (const InputError& error) {
      if (!settings_.within_classes) throw;
      return job.warn(fmt::format("{}; only the item level is analysed", error.what()));
    }
    levels_.push_back(std::move(work));
    method_.class_of = classes_.of_condition;
  }

  void add_word_length(job::Job& job) {
    const std::array lengths{inputs::word_length_rdm(levels_[0].conditions),
                             inputs::word_length_rdm(levels_[0].conditions, method_.class_of)};
    if (lengths[1].size() == 0)
      return job.warn("there is no word-length control, as the labels do not differ in length");
    if (std::ranges::count(model_names_, "word_length") > 0)
      throw InputError("--word-length adds a model named word_length, and there is one already");
    for (std::size_t level = 0; level < levels_.size(); ++level)
      levels_[level].models.push_back(lengths[level]);
    model_names_.emplace_back("word_length");
    correlations_.push_back(false);
  }

  void check_levels(job::Job& job) const {
    if (std::ranges::count(layout().subjects, "group") > 0)
      throw InputError("a subject may not be named group: that is the subjects' mean");
    for (const char* option : {"partial", "residuals"})
      if (job.given(option) && (settings_.partial || settings_.residuals) && model_names_.size() < 2)
        throw InputError("--{} needs two or more models", option);
    if (settings_.hypotheses && hypotheses_.empty())
      job.warn(
          "the preset's hypotheses are not tested: they need its regions, and models named image and text");
    for (const LevelWork& work : levels_)
      if (stats::permutation_p(work.shuffles.exhaustive() ? 1 : 0, work.shuffles.count(),
                               work.shuffles.exhaustive()) > settings_.alpha)
        job.warn(fmt::format("at {} level, {} shuffles cannot give p <= {}", work.name, work.shuffles.count(),
                             settings_.alpha));
    if (model_names_.size() > 1 && subjects() > 1 &&
        std::ldexp(2.0, -static_cast<int>(subjects())) > settings_.alpha)
      job.warn(fmt::format("with {} subjects, sign flips cannot give p_subjects <= {}", subjects(),
                           settings_.alpha));
  }

  job::Needs announce(job::Job& job) const {
    for (const io::Path& file : layout().files) job.input(file);
    for (const std::string& warning : layout().warnings) job.warn(warning);
    job.size("subjects", subjects());
    job.size("regions", std::ssize(layout().regions));
    job.size("models", std::ssize(model_names_));
    job.size("conditions", std::ssize(levels_[0].conditions));
    if (levels_.size() > 1) job.size("classes", std::ssize(levels_[1].conditions));
    job.size("shuffles", levels_[0].shuffles.count());
    const Index rdm_bytes = 8 * levels_[0].models[0].size() * cells() * (subjects() + 1);
    const Index sample_bytes = 8 * settings_.bootstraps * cells() * std::ssize(model_names_);
    const Index draws = levels_[0].shuffles.count() * std::ssize(model_names_) + 40 * settings_.bootstraps;
    return {layout().bytes_per_subject + rdm_bytes + (Index{100} << 20), rdm_bytes + sample_bytes,
            3 * rdm_bytes + sample_bytes,
            2e-8 * layout().bytes_per_subject * subjects() + 2e-11 * rdm_bytes * draws};
  }

  parallel::Stage rdm_stage() {
    parallel::Stage stage{.name = "rdms", .unit = "subjects", .items = subjects(), .compute = {}};
    for (const char* name : {"voxels", "left_out"})
      stage.outputs.push_back(parallel::row_per_item<Index>(name, {std::ssize(layout().regions)}));
    for (const LevelWork& work : levels_)
      stage.outputs.push_back(parallel::row_per_item<double>(work.name, {cells(), work.models[0].size()}));
    stage.compute = [this](Block subject, parallel::BlockRows& rows) {
      const std::vector<rsa::RegionRdms> regions = brains_->rdms_of(subject.first, method_);
      std::ranges::transform(regions, rows.values<Index>("voxels").begin(), &rsa::RegionRdms::voxels);
      std::ranges::transform(regions, rows.values<Index>("left_out").begin(), &rsa::RegionRdms::left_out);
      for (const LevelWork& work : levels_) {
        const std::span<double> out = rows.values<double>(work.name);
        std::ranges::fill(out, not_a_number);
        for (std::size_t region = 0; region < regions.size(); ++region)
          std::ranges::copy(values_of(work.name == "item" ? regions[region].items : regions[region].classes),
                            &out[out.size() / regions.size() * region]);
      }
    };
    return stage;
  }

  void start_level(job::Job& job, const parallel::StageRows& rdms, LevelWork& work) const {
    const bool correlations =
        !settings_.brains.matrices.any() && settings_.distance == rsa::Distance::correlation;
    const rsa::Level& level = work.level.emplace(
        rsa::LevelRdms{rdms.matrix<double>(work.name), work.models, correlations, correlations_},
        settings_.comparison,
        rsa::list_questions(std::ssize(work.models), settings_.partial, settings_.residuals));
    work.at_least = parallel::Sums<std::int64_t>(std::ssize(level.questions()) * cells() * (subjects() + 1));
    std::vector<std::string> undefined;
    for (Index cell = 0; cell < cells(); ++cell)
      for (Index subject = 0; subject < subjects(); ++subject)
        if (std::isnan(level.rdms().of_cell(cell)(subject, 0)))
          undefined.push_back(fmt::format("{} of {}",
                                          layout().regions[cell / std::ssize(method_.voxel_counts)],
                                          layout().subjects[subject]));
    if (!undefined.empty())
      job.warn(
          fmt::format("too few voxels or constant patterns leave these {}-level RDMs, and their group "
                      "results, undefined: {}",
                      work.name, some_of(undefined)));
  }

  parallel::Stage observe_stage() {
    parallel::Stage stage{
        .name = "observed", .unit = "regions", .items = cells(), .block_size = 16, .compute = {}};
    for (const LevelWork& work : levels_) {
      stage.outputs.push_back(
          parallel::row_per_item<double>(work.name, {std::ssize(work.level->questions()), subjects() + 1}));
      stage.outputs.push_back(parallel::row_per_item<double>(work.name + "_ceiling", {2}));
    }
    stage.compute = [this](Block block, parallel::BlockRows& rows) {
      for (const LevelWork& work : levels_)
        for (Index row = 0; row < block.count; ++row) {
          std::ranges::copy(values_of(work.level->observe(block.first + row)),
                            rows.matrix<double>(work.name).row(row).begin());
          const rsa::NoiseCeiling ceiling =
              rsa::noise_ceiling(work.level->comparer(), work.level->rdms().of_cell(block.first + row));
          rows.matrix<double>(work.name + "_ceiling").row(row) << ceiling.lower, ceiling.upper;
        }
    };
    return stage;
  }

  /// Sized so that a task takes a fraction of a second and tens of megabytes.
  void list_tasks(LevelWork& work) {
    const Index pairs = work.models[0].size();
    const Index cell_block = std::clamp<Index>(8'000'000 / pairs / (subjects() + 1), 1,
                                               std::min(cells(), divide_up(2048, subjects() + 1)));
    const Index products = rsa::is_dot_product(settings_.comparison) ? 2'000'000'000 : 50'000'000;
    const Index shuffle_block = std::clamp<Index>(
        std::min(products / (cell_block * (subjects() + 1)), Index{4'000'000}) / pairs, 8, 2048);
    for (Index part = 0; part < divide_up(cells(), cell_block); ++part)
      for (Index question = 0; question < std::ssize(work.level->questions()); ++question)
        for (Index range = 0; range < divide_up(work.shuffles.count(), shuffle_block); ++range)
          tasks_.push_back({&work, question, block_at(part, cell_block, cells()),
                            block_at(range, shuffle_block, work.shuffles.count())});
  }

  parallel::Stage shuffle_stage() {
    parallel::Stage stage{.name = "shuffles", .unit = "blocks of shuffles", .compute = {}};
    for (LevelWork& work : levels_) {
      list_tasks(work);
      stage.tallies.push_back(&work.at_least);
    }
    stage.items = std::ssize(tasks_);
    stage.compute = [this](Block block, parallel::BlockRows& /*rows*/) {
      const auto [work, question, some, range] = tasks_[block.first];
      const Index width = subjects() + 1;
      work->level->tally(
          question, some, work->shuffles, range,
          work->at_least.values().subspan((question * cells() + some.first) * width, some.count * width));
    };
    return stage;
  }

  parallel::Stage bootstrap_stage(std::uint64_t seed) {
    const Index block_size = std::clamp<Index>(100'000 / levels_[0].models[0].size(), 1, 50);
    parallel::Stage stage{.name = "bootstrap",
                          .unit = "samples",
                          .items = settings_.bootstraps,
                          .block_size = block_size,
                          .compute = {}};
    for (const LevelWork& work : levels_)
      stage.outputs.push_back(parallel::row_per_item<float>(work.name, {cells(), std::ssize(work.models)}));
    stage.compute = [this, seed](Block block, parallel::BlockRows& rows) {
      for (const LevelWork& work : levels_) rows.matrix<float>(work.name) = work.level->resample(block, seed);
    };
    return stage;
  }

  [[nodiscard]] Report conclude(std::uint64_t seed, const parallel::StageRows& observed,
                                const parallel::StageRows& samples) const {
    Report report{layout(),
                  {},
                  model_names_,
                  given_models_,
                  hypotheses_,
                  settings_.brains.matrices.any() ? "as given" : cli::name_of(settings_.distance),
                  cli::name_of(settings_.comparison),
                  settings_.alpha,
                  {}};
    for (const Index count : method_.voxel_counts)
      report.voxel_counts.push_back(count == rsa::all_voxels ? "all" : std::to_string(count));
    const rsa::SignFlips flips(subjects(), settings_.shuffles, seed);
    for (const LevelWork& work : levels_) {
      const rsa::LevelMeasures measures{
          observed.matrix<double>(work.name), observed.matrix<double>(work.name + "_ceiling"),
          work.at_least.values(),
          settings_.bootstraps > 0 ? samples.matrix<float>(work.name)
                                   : ConstMapOf<float>(nullptr, 0, cells() * std::ssize(work.models))};
      const auto results = rsa::infer(*work.level, measures, work.shuffles, flips, settings_.difference_test);
      report.levels.push_back({work.name, work.conditions, &*work.level, results,
                               rsa::judge(hypotheses_, results, work.level->questions(),
                                          std::ssize(method_.voxel_counts), settings_.alpha)});
    }
    return report;
  }

  Settings settings_;
  rsa::RegionMethod method_;
  std::unique_ptr<inputs::Brains> brains_;
  inputs::Classes classes_;
  std::vector<std::string> model_names_;
  std::vector<bool> correlations_;  // Which models are 1 - r.
  Index given_models_ = 0;
  std::vector<rsa::Hypothesis> hypotheses_;
  std::vector<LevelWork> levels_;
  std::vector<ShuffleTask> tasks_;
};

const job::Registration<RsaCommand> registration("rsa", "Compare regions' similarity structure with models.");

}  // namespace
}  // namespace semcortex::rsa_command
