#include "semcortex/voxelwise/experiment.hpp"

#include "semcortex/encoding/prediction.hpp"
#include "semcortex/io/text_file.hpp"
#include "voxelwise/loading.hpp"

namespace semcortex::voxelwise {
namespace {

std::vector<std::string> space_names(const Experiment& experiment) {
  std::vector<std::string> names;
  for (const encoding::FeatureSpace& space : experiment.spaces) names.push_back(space.name);
  return names;
}

encoding::FeatureSpace& space_named(Experiment& experiment, const std::string& name,
                                    std::string_view option) {
  const auto found = std::ranges::find(experiment.spaces, name, &encoding::FeatureSpace::name);
  if (found == experiment.spaces.end())
    throw InputError("{} names {}, but the feature spaces are {}", option, name,
                     some_of(space_names(experiment)));
  return *found;
}

void name_features(const InputSettings& settings, Experiment& experiment) {
  for (const auto& [name, path] : settings.feature_names) {
    encoding::FeatureSpace& space = space_named(experiment, name, "--feature-names");
    const std::vector<std::string> header = std::exchange(space.feature_names, io::read_lines(path));
    if (header != space.feature_names && std::ranges::is_permutation(header, space.feature_names))
      throw InputError("{} lists the columns of {} in another order than their header", path.string(), name);
    if (std::ssize(space.feature_names) != space.train.cols())
      throw InputError("{} has {} names, but {} has {} features", path.string(), space.feature_names.size(),
                       name, space.train.cols());
  }
  for (encoding::FeatureSpace& space : experiment.spaces)
    while (std::ssize(space.feature_names) < space.train.cols())
      space.feature_names.push_back(fmt::format("{}_{}", space.name, space.feature_names.size()));
}

void mark_nuisance(const InputSettings& settings, Experiment& experiment) {
  const std::vector<std::string> names = space_names(experiment);
  for (const std::string& name : names)
    if (std::ranges::count(names, name) > 1) throw InputError("two feature spaces are named {}", name);
  for (const std::string& name : settings.nuisance)
    space_named(experiment, name, "--nuisance").nuisance = true;
  if (std::ranges::all_of(experiment.spaces, &encoding::FeatureSpace::nuisance))
    throw InputError("every feature space is a nuisance, which leaves nothing to predict with");
}

std::vector<Index> chosen_delays(const InputSettings& settings, const Experiment& experiment) {
  if (settings.delays.empty())
    return encoding::haemodynamic_delays(required_tr(experiment.tr_seconds, "there is no --delays"));
  const Index longest = std::ranges::max(experiment.training.runs, {}, &Block::count).count;
  for (const Index delay : settings.delays) {
    if (std::ranges::count(settings.delays, delay) > 1) throw InputError("--delays has {} twice", delay);
    if (delay >= longest || delay <= -longest)
      throw InputError("a delay of {} samples does not fit in the longest run, of {}", delay, longest);
  }
  return settings.delays;
}

void check_run_lengths(const Experiment& experiment) {
  for (const encoding::Runs& runs : {experiment.training.runs, experiment.test_runs()})
    for (const Block& run : runs)
      if (run.count < 3)
        throw InputError("the run that starts at row {} has only {} of the 3 samples that z-scoring needs",
                         run.first, run.count);
  if (!experiment.test_repeats.empty() && experiment.test_samples() < encoding::BlockShuffles::fewest_samples)
    throw InputError("the test data have {} samples, and need at least {}", experiment.test_samples(),
                     encoding::BlockShuffles::fewest_samples);
}

}  // namespace

void InputSettings::define(cli::Options& options) {
  options.analysis("responses", responses, "Training responses, time x voxels.");
  options.analysis("features", features, "A feature space of the training stimuli, time x features.");
  options.analysis("runs", runs, "Each run's first row, from 0. Without it there is one run.");
  options.analysis("test-responses", test_responses,
                   "Test responses: time x voxels, or repeats x time x voxels.");
  options.analysis("test-features", test_features, "A feature space of the test stimuli.");
  options.analysis("test-runs", test_runs, "Each test run's first row.");
  options.analysis(
      "runs-table", runs_table,
      "Instead of --responses, one row a run: file, and optionally features, events, split and confounds.");
  options.analysis("mask", mask, "The voxels or vertices of the runs table to fit. Without it, all are.");
  options.analysis("feature-names", feature_names, "A space's feature names, one a line.");
  options.analysis("nuisance", nuisance, "A feature space that is fitted but left out of predictions.")
      .shown_as("NAME ...");
  options.analysis("nuisance-as-given", nuisance_as_given,
                   "Penalise nuisance features in their own units, like the others.");
  options.analysis("delays", delays, "In samples. By default those that span 4 to 8 s.");
  define_run_options(options, tr_seconds, confound_columns);
  options
      .analysis("detrend-seconds", detrend_seconds, "Subtract a running median of this length; 0 for none.")
      .at_least(0)
      .at_most(3600)
      .shown_as("SECONDS");
  options.analysis("delays-cross-runs", delays_cross_runs,
                   "Let delayed features spill into the next run, for comparison with code that does.");
}

encoding::Runs Experiment::test_runs() const {
  return test_repeats.empty() ? encoding::Runs() : test_repeats[0].runs;
}

std::vector<std::string> Experiment::feature_names(bool nuisance) const {
  std::vector<std::string> names;
  for (const encoding::FeatureSpace& space : spaces)
    if (space.nuisance == nuisance) std::ranges::copy(space.feature_names, std::back_inserter(names));
  return names;
}

encoding::Design Experiment::design_of(std::span<const encoding::FeatureSpace> features) const {
  const auto stretches = [&](const encoding::Runs& runs) {
    return delays_cross_runs && !runs.empty() ? encoding::Runs{{0, 0, encoding::sample_count(runs)}} : runs;
  };
  return encoding::make_design(features, delays, stretches(training.runs), stretches(test_runs()));
}

namespace {

Experiment uncentred_experiment(const InputSettings& settings, std::optional<double> fallback_tr) {
  if (!settings.responses && !settings.runs_table)
    throw InputError("there are no responses\n  Give --responses with --features, or --runs-table.");
  Experiment experiment =
      settings.runs_table ? open_runs_table(settings, fallback_tr) : open_matrices(settings, fallback_tr);
  mark_nuisance(settings, experiment);
  if (!settings.nuisance_as_given) encoding::scale_nuisance(experiment.spaces);
  name_features(settings, experiment);
  check_run_lengths(experiment);
  experiment.delays = chosen_delays(settings, experiment);
  experiment.delays_cross_runs = settings.delays_cross_runs;
  return experiment;
}

}  // namespace

Experiment open_experiment(const InputSettings& settings, std::optional<double> fallback_tr) {
  Experiment experiment = uncentred_experiment(settings, fallback_tr);
  encoding::centre_features_far_from_zero(experiment.spaces);
  return experiment;
}

void store_experiment(const Experiment& experiment, io::Hdf5File& file) {
  experiment.layout.store(file);
  file.write("delays", experiment.delays);
  file.write("run_onsets", encoding::first_rows_of(experiment.training.runs));
  if (!experiment.test_repeats.empty())
    file.write("test_run_onsets", encoding::first_rows_of(experiment.test_runs()));
  if (experiment.tr_seconds) file.set_attribute("delays", "tr_seconds", *experiment.tr_seconds);
  std::vector<std::string> space_of_feature;
  for (const encoding::FeatureSpace& space : experiment.spaces)
    if (!space.nuisance) space_of_feature.resize(space_of_feature.size() + space.train.cols(), space.name);
  file.write("feature_names", experiment.feature_names());
  file.write("feature_spaces", space_of_feature);
  file.write("spaces", space_names(experiment));
  if (const auto names = experiment.feature_names(true); !names.empty()) file.write("nuisance_names", names);
}

Experiment reopen_experiment(const job::StoredResult& encoding, job::Job& job) {
  InputSettings settings;
  cli::Options options;
  settings.define(options);
  for (const cli::Option& option : options.all()) {
    std::vector<cli::Word> words;
    for (const job::Json& word : encoding.settings.value(option.name, job::Json::array()))
      words.push_back({word.get<std::string>(), {}});
    if (!words.empty()) option.assign(words);
  }
  // Version 0.1 took all features as given, and its weights and penalties belong to that design.
  const bool as_given = !encoding.settings.contains("nuisance-as-given");
  settings.nuisance_as_given |= as_given;
  settings.tr_seconds = encoding.hdf5.number_attribute("delays", "tr_seconds");
  return in_context(fmt::format("an input of {}", encoding.hdf5.path().string()), [&] {
    Experiment experiment = as_given ? uncentred_experiment(settings, {}) : open_experiment(settings);
    job.inputs_of(encoding);
    return experiment;
  });
}

}  // namespace semcortex::voxelwise
