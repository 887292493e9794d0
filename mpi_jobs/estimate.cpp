#include "semcortex/io/table.hpp"
#include "semcortex/job/command.hpp"
#include "semcortex/voxelwise/condition_runs.hpp"

namespace semcortex::estimate_job {
enum class Statistic { beta, t };
}

template <>
struct semcortex::cli::Choices<semcortex::estimate_job::Statistic> {
  static constexpr std::array names{"beta", "t"};
};

namespace semcortex::estimate_job {
namespace {

using voxelwise::ConditionRun;

/// One block a run, whose items are its conditions x voxels.
parallel::Stage estimates_stage(const std::vector<ConditionRun>& runs, bool as_t) {
  parallel::Stage stage{.name = "estimate",
                        .unit = "estimates",
                        .items = 0,
                        .outputs = {parallel::row_per_item<float>("estimates")},
                        .compute = [&runs, as_t](Block block, parallel::BlockRows& rows) {
                          const MatrixF estimates = runs[block.index].estimate(as_t);
                          std::ranges::copy(values_of(estimates), rows.values<float>("estimates").begin());
                        }};
  for (const ConditionRun& run : runs) {
    stage.block_starts.push_back(stage.items);
    stage.items += std::ssize(run.conditions) * run.layout->voxels();
  }
  return stage;
}

void publish_run(job::Result& result, io::TableWriter& study, const ConditionRun& run, const float* values) {
  const std::string name = fmt::format("{}_run-{}", run.subject, run.number);
  const std::string file = "estimates/" + name + run.layout->map_extension();
  run.layout->write_maps(result.file(file),
                         ConstMapOf<float>(values, std::ssize(run.conditions), run.layout->voxels()));
  for (std::size_t volume = 0; volume < run.conditions.size(); ++volume)
    study.row(run.subject, run.conditions[volume], file, run.number, volume);
  result.hdf5().write("runs/" + name + "/conditions", run.conditions);
  result.hdf5().write("runs/" + name + "/regressors", run.regressors);
  result.hdf5().label_axes("runs/" + name + "/regressors", "volume, condition");
}

class Estimate final : public job::Command {
 public:
  void define(cli::Options& options) override {
    settings_.define(options);
    options.analysis("statistic", statistic_, "Write the estimates themselves, or their t values.");
  }

  void run(job::Job& job) override {
    const std::vector<ConditionRun> runs = voxelwise::open_condition_runs(settings_, job);
    const parallel::Stage stage = estimates_stage(runs, statistic_ == Statistic::t);
    Index largest = 0;
    for (const ConditionRun& run : runs) largest = std::max(largest, run.memory_bytes());
    job.size("runs", std::ssize(runs));
    if (!job.begin({.memory_per_rank = largest,
                    .disk = 8 * stage.items,
                    .core_seconds = 2e-8 * largest * std::ssize(runs)}))
      return;

    const parallel::StageRows rows = job.run(stage);
    job.publish([&](job::Result& result) {
      io::TableWriter study({"subject", "condition", "file", "run", "volume"});
      for (std::size_t run = 0; run < runs.size(); ++run)
        publish_run(result, study, runs[run], &rows.values<float>("estimates")[stage.block_starts[run]]);
      study.save(result.file("study.tsv"));
      result.summary().update({{"runs", runs.size()}, {"statistic", cli::name_of(statistic_)}});
      result.finding("study.tsv lists the estimates, ready for --study.");
    });
  }

 private:
  voxelwise::ConditionSettings settings_;
  Statistic statistic_ = Statistic::beta;
};

const job::Registration<Estimate> registration(
    "estimate", "Estimate each condition's pattern in each run, and write a study table for RSA.");

}  // namespace
}  // namespace semcortex::estimate_job
