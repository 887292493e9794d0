#include "semcortex/inputs/spelling.hpp"
#include "semcortex/io/table.hpp"
#include "voxelwise/loading.hpp"

namespace semcortex::voxelwise {
namespace {

struct TableRun {
  Index row = 0;
  bool test = false;
  Index samples = 0;
  std::shared_ptr<const io::Array> series;
  std::vector<Matrix> features = {};  ///< One a space.
  MatrixF confounds = {};
};

bool is_test_row(const io::Table& table, Index row) {
  const std::string split = table.filled(row, "split") ? lower_case(table.text(row, "split")) : "train";
  if (split != "train" && split != "test")
    throw InputError("{}: split is \"{}\", but must be train or test", table.place(row), split);
  return split == "test";
}

bool same_stimuli(const TableRun& one, const TableRun& other,
                  const std::vector<encoding::FeatureSpace>& spaces) {
  if (one.samples != other.samples) return false;
  for (std::size_t space = 0; space < spaces.size(); ++space)
    if (!spaces[space].nuisance && one.features[space] != other.features[space]) return false;
  return true;
}

using RunList = std::vector<const TableRun*>;

Matrix stacked_features(const RunList& runs, std::size_t space) {
  Matrix all(0, runs.front()->features[space].cols());
  for (const TableRun* run : runs) {
    all.conservativeResize(all.rows() + run->samples, Eigen::NoChange);
    all.bottomRows(run->samples) = run->features[space];
  }
  return all;
}

class TableReader {
 public:
  explicit TableReader(const InputSettings& settings)
      : settings_(settings), table_(*settings.runs_table, {"file"}) {}

  Experiment read(std::optional<double> fallback_tr) && {
    check_rows();
    open_runs(fallback_tr);
    for (const std::string& column : table_.columns()) add_space(column);
    for (const auto& [name, source] : settings_.features) add_stacked_space(name, source);
    if (experiment_.spaces.empty())
      throw InputError("{} needs a column features or events, or else --features", table_.path().string());
    for (TableRun& run : runs_) add_confounds(run);
    arrange();
    return std::move(experiment_);
  }

 private:
  void check_rows() const {
    check_runs_listed_once(table_);
    for (Index row = 0; row < table_.rows(); ++row) {
      if (table_.has("subject") && table_.text(row, "subject") != table_.text(0, "subject"))
        throw InputError("{}: a second subject\n  Run encode once for each subject.", table_.place(row));
    }
  }

  void open_runs(std::optional<double> fallback_tr) {
    experiment_.layout = layout_of_runs(table_.file(0, "file"), settings_.mask);
    HeaderTr headers;
    for (Index row = 0; row < table_.rows(); ++row) {
      Recording recording = open_recording(table_.file(row, "file"), experiment_.layout);
      headers.add(table_.file(row, "file"), recording.tr_seconds);
      std::ranges::copy(recording.files, std::back_inserter(experiment_.files));
      const Index samples = recording.series->shape()[0];
      runs_.push_back({row, is_test_row(table_, row), samples, std::move(recording.series)});
    }
    experiment_.tr_seconds = headers.unless(settings_.tr_seconds, experiment_.warnings);
    if (!experiment_.tr_seconds) experiment_.tr_seconds = fallback_tr;
    window_ = drift_window(settings_, experiment_.tr_seconds);
  }

  io::Path input_at(const TableRun& run, std::string_view column) {
    return experiment_.files.emplace_back(table_.file(run.row, column));
  }

  void add_space(const std::string& column) {
    const std::string key = lower_case(column);
    const bool named = key.starts_with("features_");
    if (key != "features" && key != "events" && !named) return;
    encoding::FeatureSpace& space = experiment_.spaces.emplace_back();
    space.name = named ? column.substr(column.find('_') + 1) : key;
    space.nuisance = std::ranges::contains(settings_.nuisance, space.name);
    if (key == "events") return add_events(space);
    for (TableRun& run : runs_) add_features(column, run, space);
  }

  void add_features(const std::string& column, TableRun& run, encoding::FeatureSpace& space) {
    const io::MatrixSource source = io::MatrixSource::parse(table_.file(run.row, column).string());
    experiment_.files.push_back(source.file);
    const Matrix& features = run.features.emplace_back(read_features(source, space));
    if (features.rows() != run.samples)
      throw InputError("{}: {} has {} rows, but {} has {} volumes", table_.place(run.row), source.describe(),
                       features.rows(), table_.text(run.row, "file"), run.samples);
    space.train = features;  // The next run's columns are checked against these.
  }

  /// From --features and --test-features, which hold the runs one after another.
  void add_stacked_space(const std::string& name, const io::MatrixSource& source) {
    encoding::FeatureSpace& space = experiment_.spaces.emplace_back();
    space.name = name;
    space.nuisance = std::ranges::contains(settings_.nuisance, name);
    space.train = read_features(source, space);
    deal_rows(space.train, source, false);
    const bool tested = std::ranges::any_of(runs_, &TableRun::test);
    if (const io::MatrixSource* test = test_features_of(settings_, name, tested))
      return deal_rows(read_features(*test, space), *test, true);
    for (TableRun& run : runs_)
      if (run.test) run.features.emplace_back(space.train.colwise().mean().replicate(run.samples, 1));
  }

  /// Test runs may also all show the one stimulus that `features` describes.
  void deal_rows(const Matrix& features, const io::MatrixSource& source, bool test) {
    std::vector<Index> lengths;
    for (const TableRun& run : runs_)
      if (run.test == test) lengths.push_back(run.samples);
    const Index total = std::accumulate(lengths.begin(), lengths.end(), Index{0});
    const bool repeated =
        test && total > 0 && std::ranges::count(lengths, features.rows()) == std::ssize(lengths);
    if (!repeated && features.rows() != total)
      throw InputError("{} has {} rows, but the {} runs of {} have {} volumes in all", source.describe(),
                       features.rows(), test ? "test" : "training", table_.path().string(), total);
    Index first = 0;
    for (TableRun& run : runs_) {
      if (run.test != test) continue;
      run.features.emplace_back(features.middleRows(first, run.samples));
      first += repeated ? 0 : run.samples;
    }
  }

  void add_events(encoding::FeatureSpace& space) {
    const double tr = required_tr(experiment_.tr_seconds, "events are timed in seconds");
    std::vector<std::vector<encoding::Event>> events;
    std::vector<encoding::Event> all;
    for (const TableRun& run : runs_) {
      events.push_back(read_events(input_at(run, "events"), tr * static_cast<double>(run.samples)));
      std::ranges::copy(events.back(), std::back_inserter(all));
    }
    if (all.empty()) throw InputError("the events files of {} hold no events", table_.path().string());
    space.feature_names = encoding::conditions_of(all);
    in_context(table_.path().string(),
               [&] { inputs::check_spelt_alike(space.feature_names, "trial types"); });
    for (TableRun& run : runs_)
      run.features.push_back(encoding::event_coverage(events[run.row], space.feature_names, run.samples, tr));
  }

  void add_confounds(TableRun& run) {
    run.confounds.resize(0, run.samples);
    if (!table_.filled(run.row, "confounds")) return;
    const io::Path path = input_at(run, "confounds");
    run.confounds =
        encoding::confound_basis(read_confounds(path, settings_.confound_columns, run.samples), window_);
    if (run.confounds.rows() + 2 >= run.samples)
      throw InputError("{}: {} confounds leave nothing of {} volumes", path.string(), run.confounds.rows(),
                       run.samples);
  }

  /// Test runs with the same stimuli are repeats, provided that all stimuli are repeated equally often.
  std::vector<RunList> test_repeats() {
    std::vector<RunList> showings;
    RunList all;
    for (const TableRun& run : runs_) {
      if (!run.test) continue;
      const auto same = [&](const RunList& list) { return same_stimuli(*list[0], run, experiment_.spaces); };
      const auto found = std::ranges::find_if(showings, same);
      (found == showings.end() ? showings.emplace_back() : *found).push_back(all.emplace_back(&run));
    }
    std::vector<RunList> repeats(all.empty() ? 0 : showings[0].size());
    for (const RunList& list : showings) {
      if (list.size() != repeats.size()) {
        experiment_.warnings.emplace_back(
            "The test stimuli are not all repeated equally often, so the test runs are scored end to end, "
            "without averaging or a noise ceiling.");
        return {all};
      }
      for (std::size_t repeat = 0; repeat < list.size(); ++repeat) repeats[repeat].push_back(list[repeat]);
    }
    return repeats;
  }

  encoding::Cleaning append_series(const RunList& runs) {
    encoding::Cleaning cleaning{{}, window_};
    for (const TableRun* run : runs) {
      experiment_.series.push_back(run->series);
      cleaning.runs.push_back(
          {std::ssize(cleaning.runs), encoding::sample_count(cleaning.runs), run->samples});
      if (table_.has("confounds")) cleaning.confounds.push_back(run->confounds);
    }
    return cleaning;
  }

  void arrange() {
    RunList training;
    for (const TableRun& run : runs_)
      if (!run.test) training.push_back(&run);
    if (training.empty()) throw InputError("{} has no training runs", table_.path().string());
    experiment_.training = append_series(training);
    const std::vector<RunList> repeats = test_repeats();
    for (const RunList& repeat : repeats) experiment_.test_repeats.push_back(append_series(repeat));
    for (std::size_t space = 0; space < experiment_.spaces.size(); ++space) {
      experiment_.spaces[space].train = stacked_features(training, space);
      if (!repeats.empty()) experiment_.spaces[space].test = stacked_features(repeats[0], space);
    }
  }

  const InputSettings& settings_;
  io::Table table_;
  Experiment experiment_;
  std::vector<TableRun> runs_;
  Index window_ = 0;
};

}  // namespace

Experiment open_runs_table(const InputSettings& settings, std::optional<double> fallback_tr) {
  if (settings.responses || settings.runs || settings.test_responses || settings.test_runs)
    throw InputError("--runs-table takes the place of --responses, --runs and their test forms");
  check_test_spaces(settings);
  return TableReader(settings).read(fallback_tr);
}

}  // namespace semcortex::voxelwise
