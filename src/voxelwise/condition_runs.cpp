#include "semcortex/voxelwise/condition_runs.hpp"

#include <map>

#include "semcortex/inputs/masks.hpp"
#include "semcortex/inputs/spelling.hpp"
#include "semcortex/io/table.hpp"
#include "voxelwise/loading.hpp"

namespace semcortex::voxelwise {
namespace {

class ConditionTable {
 public:
  ConditionTable(const ConditionSettings& settings, job::Job& job)
      : settings_(settings), job_(job), table_(settings.runs_table, {"file", "events"}) {}

  std::vector<ConditionRun> read() {
    check_runs_listed_once(table_);
    std::vector<ConditionRun> runs;
    for (Index row = 0; row < table_.rows(); ++row) runs.push_back(open_run(row));
    std::vector<std::string> conditions;
    for (const ConditionRun& run : runs) std::ranges::copy(run.conditions, std::back_inserter(conditions));
    in_context(table_.path().string(), [&] { inputs::check_spelt_alike(conditions, "trial types"); });
    if (!warnings_.empty()) job_.warn(warnings_.front());
    return runs;
  }

 private:
  struct Subject {
    std::shared_ptr<const Layout> layout;
    Index runs = 0;
  };

  io::Path input_at(Index row, std::string_view column) {
    job_.input(table_.file(row, column));
    return table_.file(row, column);
  }

  Subject& subject_of(Index row, const std::string& name) {
    if (name.contains('/'))
      throw InputError("{}: the subject {} cannot be part of a file name, as it has a slash",
                       table_.place(row), name);
    Subject& subject = subjects_[name];
    if (subject.layout) return subject;
    std::optional<io::Path> mask;
    if (settings_.mask) job_.input(mask.emplace(inputs::path_for_subject(*settings_.mask, name)));
    subject.layout = std::make_shared<Layout>(layout_of_runs(table_.file(row, "file"), mask));
    if (subject.layout->kind == Layout::Kind::matrix)
      throw InputError("{}: {} is neither NIfTI nor GIFTI", table_.place(row), table_.text(row, "file"));
    return subject;
  }

  Matrix other_terms(Index row, Index samples, double tr) {
    Matrix drift = encoding::drift_terms(samples, tr, settings_.high_pass_seconds);
    if (!table_.filled(row, "confounds")) return drift;
    const Matrix confounds = read_confounds(input_at(row, "confounds"), settings_.confound_columns, samples);
    Matrix both(samples, drift.cols() + confounds.cols());
    both << drift, confounds.rowwise() - confounds.colwise().mean();
    return both;
  }

  ConditionRun open_run(Index row) {
    const std::string name = table_.has("subject") ? table_.text(row, "subject") : "subject";
    Subject& subject = subject_of(row, name);
    Recording recording = open_recording(table_.file(row, "file"), *subject.layout);
    for (const io::Path& file : recording.files) job_.input(file);
    HeaderTr header;
    header.add(table_.file(row, "file"), recording.tr_seconds);
    const double tr =
        required_tr(header.unless(settings_.tr_seconds, warnings_), "events are timed in seconds");
    const Index samples = recording.series->shape()[0];

    const io::Path events_file = input_at(row, "events");
    const std::vector<encoding::Event> events = read_events(events_file, tr * static_cast<double>(samples));
    if (events.empty()) throw InputError("{} holds no events", events_file.string());
    const std::vector<std::string> conditions = encoding::conditions_of(events);
    const Vector times =
        tr * (Vector::LinSpaced(samples, 0, static_cast<double>(samples - 1)).array() + settings_.slice_time);
    const Matrix regressors = encoding::haemodynamic_regressors(events, conditions, times);
    const Matrix others = other_terms(row, samples, tr);
    return {name,
            ++subject.runs,
            subject.layout,
            std::move(recording.series),
            conditions,
            regressors,
            in_context(events_file.string(),
                       [&] { return encoding::ConditionEstimator(regressors, conditions, others); })};
  }

  const ConditionSettings& settings_;
  job::Job& job_;
  io::Table table_;
  std::map<std::string, Subject> subjects_;
  std::vector<std::string> warnings_;
};

}  // namespace

void ConditionSettings::define(cli::Options& options) {
  options
      .analysis("runs-table", runs_table,
                "One row a run: file and events, and optionally subject and confounds.")
      .required();
  options.analysis(
      "mask", mask,
      "The voxels or vertices to estimate; {subject} stands for the subject. Without it, all are.");
  define_run_options(options, tr_seconds, confound_columns);
  options.analysis("high-pass-seconds", high_pass_seconds, "Model drift slower than this period; 0 for none.")
      .at_least(0)
      .shown_as("SECONDS");
  options
      .analysis(
          "slice-time", slice_time,
          "When a volume counts as taken, as a share of the TR: 0.5 after fMRIPrep's slice-time correction.")
      .at_least(0)
      .at_most(1);
}

MatrixF ConditionRun::estimate(bool as_t) const {
  MatrixF responses(regressors.rows(), layout->voxels());
  series->read(io::Slab::whole(series->shape()), values_of(responses));
  return estimator.estimate(std::move(responses), as_t);
}

Index ConditionRun::memory_bytes() const {
  return 6 * regressors.rows() * layout->voxels() + 12 * regressors.cols() * layout->mask.grid.voxel_count();
}

std::vector<ConditionRun> open_condition_runs(const ConditionSettings& settings, job::Job& job) {
  return ConditionTable(settings, job).read();
}

}  // namespace semcortex::voxelwise
