#include <algorithm>

#include "rsa_plan.hpp"
#include "rsa_results.hpp"
#include "semcortex/core/text.hpp"
#include "semcortex/inputs/survey.hpp"
#include "semcortex/job/command.hpp"

namespace semcortex::rsa_command {
namespace {

/// So many of the group's shuffled values are kept, for drawing.
constexpr Index most_kept_shuffles = 1000;

/// One level, from its plan to its finished stages.
struct LevelWork : LevelPlan {
  std::optional<rsa::Level> level = {};
  parallel::Sums<std::int64_t> at_least{0};

  [[nodiscard]] Index kept_shuffles() const { return std::min(most_kept_shuffles, shuffles.count()); }
};

class RsaCommand : public job::Command {
 public:
  void define(cli::Options& options) override { settings_.define(options); }

  void run(job::Job& job) override {
    settings_.settle(job);
    method_ = settings_.region_method();
    brains_ = inputs::Brains::open(settings_.brains, settings_.models, method_, inputs::shared_by(job));
    plan_ = read_plan(settings_, layout(), job);
    method_.class_of = plan_.class_of();
    for (LevelPlan& level : plan_.levels) levels_.push_back({std::move(level)});
    if (!job.begin(announce(job))) return;
    const parallel::StageRows rdms = job.run(rdm_stage());
    for (LevelWork& work : levels_) start_level(job, rdms, work);
    const parallel::StageRows observed = job.run(observe_stage());
    job.run(shuffle_stage());
    const parallel::StageRows nulls = job.run(null_stage());
    const parallel::StageRows samples =
        settings_.bootstraps > 0 ? job.run(bootstrap_stage(job.seed())) : parallel::StageRows();
    job.publish([&](job::Result& result) {
      const Report report = conclude(job.seed(), observed, nulls, samples);
      write_tables(report, result);
      write_arrays(report, result);
      write_voxel_counts(rdms.matrix<Index>("voxels"), rdms.matrix<Index>("left_out").sum(), result);
      if (settings_.classes) result.hdf5().write("item/class", plan_.classes.of_condition);
      result.summary()["difference_test"] = cli::name_of(settings_.difference_test);
    });
  }

 private:
  [[nodiscard]] const inputs::Brains::Layout& layout() const { return brains_->layout(); }
  [[nodiscard]] Index subjects() const { return std::ssize(layout().subjects); }
  [[nodiscard]] Index cells() const {
    return std::ssize(layout().regions) * std::ssize(method_.voxel_counts);
  }

  job::Needs announce(job::Job& job) const {
    for (const io::Path& file : layout().files) job.input(file);
    for (const std::string& warning : layout().warnings) job.warn(warning);
    job.size("subjects", subjects());
    job.size("regions", std::ssize(layout().regions));
    job.size("models", std::ssize(plan_.model_names));
    job.size("conditions", std::ssize(levels_[0].conditions));
    if (levels_.size() > 1) job.size("classes", std::ssize(levels_[1].conditions));
    job.size("shuffles", levels_[0].shuffles.count());
    const Index rdm_bytes = 8 * levels_[0].models[0].size() * cells() * (subjects() + 1);
    const Index sample_bytes =
        8 * (settings_.bootstraps + most_kept_shuffles) * cells() * std::ssize(plan_.model_names);
    const Index draws =
        levels_[0].shuffles.count() * std::ssize(plan_.model_names) + 40 * settings_.bootstraps;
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
        !settings_.brains.matrices.any() && settings_.rdms.distance == rsa::Distance::correlation;
    const rsa::Level& level = work.level.emplace(
        rsa::LevelRdms{rdms.matrix<double>(work.name), work.models, correlations, plan_.correlations},
        settings_.rdms.comparison,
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

  parallel::Stage shuffle_stage() {
    parallel::Stage stage{.name = "shuffles", .unit = "blocks of shuffles", .compute = {}};
    std::vector<std::pair<LevelWork*, rsa::ShuffleTask>> tasks;
    for (LevelWork& work : levels_) {
      for (const rsa::ShuffleTask& task : work.level->shuffle_tasks(work.shuffles.count()))
        tasks.emplace_back(&work, task);
      stage.tallies.push_back(&work.at_least);
    }
    stage.items = std::ssize(tasks);
    stage.compute = [tasks](Block block, parallel::BlockRows& /*rows*/) {
      const auto& [work, task] = tasks[block.first];
      work->level->tally(task, work->shuffles, work->at_least.values());
    };
    return stage;
  }

  parallel::Stage null_stage() {
    const Index block_size = std::clamp<Index>(8'000'000 / levels_[0].models[0].size(), 1, 128);
    parallel::Stage stage{
        .name = "null", .unit = "regions", .items = cells(), .block_size = block_size, .compute = {}};
    for (const LevelWork& work : levels_)
      stage.outputs.push_back(
          parallel::row_per_item<float>(work.name, {std::ssize(work.models), work.kept_shuffles()}));
    stage.compute = [this](Block block, parallel::BlockRows& rows) {
      for (const LevelWork& work : levels_)
        rows.matrix<float>(work.name) = work.level->group_null(block, work.shuffles, work.kept_shuffles());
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
                                const parallel::StageRows& nulls, const parallel::StageRows& samples) const {
    Report report{layout(),
                  {},
                  plan_.model_names,
                  plan_.given_models,
                  plan_.hypotheses,
                  settings_.brains.matrices.any() ? "as given" : cli::name_of(settings_.rdms.distance),
                  cli::name_of(settings_.rdms.comparison),
                  settings_.alpha,
                  {subjects(), settings_.shuffles, seed},
                  {}};
    for (const Index count : method_.voxel_counts)
      report.voxel_counts.push_back(count == rsa::all_voxels ? "all" : std::to_string(count));
    for (const LevelWork& work : levels_) {
      const rsa::LevelMeasures measures{
          observed.matrix<double>(work.name), observed.matrix<double>(work.name + "_ceiling"),
          work.at_least.values(),
          settings_.bootstraps > 0 ? samples.matrix<float>(work.name)
                                   : ConstMapOf<float>(nullptr, 0, cells() * std::ssize(work.models))};
      const auto results =
          rsa::infer(*work.level, measures, work.shuffles, report.flips, settings_.difference_test);
      report.levels.push_back({work.name, work.conditions, &*work.level, nulls.matrix<float>(work.name),
                               results,
                               rsa::judge(plan_.hypotheses, results, work.level->questions(),
                                          std::ssize(method_.voxel_counts), settings_.alpha)});
    }
    return report;
  }

  Settings settings_;
  rsa::RegionMethod method_;
  std::unique_ptr<inputs::Brains> brains_;
  Plan plan_;  // Its levels move into `levels_`.
  std::vector<LevelWork> levels_;
};

const job::Registration<RsaCommand> registration("rsa", "Compare regions' similarity structure with models.");

}  // namespace
}  // namespace semcortex::rsa_command
