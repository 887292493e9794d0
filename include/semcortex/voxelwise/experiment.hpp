#pragma once

#include "semcortex/encoding/design.hpp"
#include "semcortex/encoding/preprocessing.hpp"
#include "semcortex/job/job.hpp"
#include "semcortex/voxelwise/layout.hpp"
#include "semcortex/voxelwise/run_files.hpp"

namespace semcortex::voxelwise {

/// The options of `encode` that say what the data are and how they are prepared.
struct InputSettings {
  std::optional<io::MatrixSource> responses;
  std::vector<cli::Named<io::MatrixSource>> features;
  std::optional<io::MatrixSource> runs;
  std::optional<io::MatrixSource> test_responses;
  std::vector<cli::Named<io::MatrixSource>> test_features;
  std::optional<io::MatrixSource> test_runs;
  std::optional<io::Path> runs_table;
  std::optional<io::Path> mask;
  std::vector<cli::Named<io::Path>> feature_names;
  std::vector<std::string> nuisance;
  bool nuisance_as_given = false;
  std::vector<Index> delays;
  std::optional<double> tr_seconds;
  double detrend_seconds = 0;
  std::vector<std::string> confound_columns = default_confounds();
  bool delays_cross_runs = false;

  void define(cli::Options& options);
};

/// One subject's stimuli, and where the responses to them are.
struct Experiment {
  Layout layout;
  std::vector<encoding::FeatureSpace> spaces;
  std::vector<Index> delays;
  bool delays_cross_runs = false;
  std::optional<double> tr_seconds;

  encoding::Cleaning training;
  std::vector<encoding::Cleaning> test_repeats;  ///< Empty without test data.

  /// The rows of these arrays, one after another, are the training samples and then each test repeat.
  /// An array of three axes counts as its first two run together.
  std::vector<std::shared_ptr<const io::Array>> series;

  std::vector<io::Path> files;  ///< Those that no option names.
  std::vector<std::string> warnings;

  [[nodiscard]] Index voxels() const { return layout.voxels(); }
  [[nodiscard]] Index samples() const { return encoding::sample_count(training.runs); }
  [[nodiscard]] encoding::Runs test_runs() const;
  [[nodiscard]] Index test_samples() const { return encoding::sample_count(test_runs()); }
  [[nodiscard]] Index stored_rows() const { return samples() + std::ssize(test_repeats) * test_samples(); }

  /// The names of the modelled features, or of the nuisance ones, in the order of the weights.
  [[nodiscard]] std::vector<std::string> feature_names(bool nuisance = false) const;

  [[nodiscard]] encoding::Design design() const { return design_of(spaces); }
  /// With other features, such as projected ones, delayed in the same way.
  [[nodiscard]] encoding::Design design_of(std::span<const encoding::FeatureSpace> features) const;
};

/// Reads the features, events and confounds, and the responses' headers, and checks that all agree.
/// `fallback_tr` serves if neither the settings nor a header give the TR.
Experiment open_experiment(const InputSettings& settings, std::optional<double> fallback_tr = {});

/// Records the axes and the layout in a result.
void store_experiment(const Experiment& experiment, io::Hdf5File& file);

/// The experiment behind a result of `encode`, from the files that it was made from. Those become inputs
/// of `job`. Throws InputError if they have gone or changed.
Experiment reopen_experiment(const job::StoredResult& encoding, job::Job& job);

}  // namespace semcortex::voxelwise
