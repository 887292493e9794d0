#include <cmath>

#include "semcortex/io/matrix_file.hpp"
#include "voxelwise/loading.hpp"

namespace semcortex::voxelwise {
namespace {

encoding::Runs read_run_starts(const std::optional<io::MatrixSource>& source, Index samples) {
  if (!source) return {{0, 0, samples}};
  const Matrix values = io::read_matrix(*source).values;
  return in_context(source->describe(), [&] {
    if (std::min(values.rows(), values.cols()) != 1)
      throw InputError("expected one list of the runs' first rows, not {} x {}", values.rows(),
                       values.cols());
    std::vector<Index> first_rows;
    for (const double value : values_of(values)) {
      if (value != std::round(value) || std::abs(value) > 1e15)
        throw InputError("{} is not a row number", value);
      first_rows.push_back(static_cast<Index>(value));
    }
    return encoding::runs_starting_at(first_rows, samples);
  });
}

void check_same_samples(const io::MatrixSource& responses, const Shape& shape, const io::MatrixSource& source,
                        const Matrix& features) {
  const Index samples = shape[shape.size() - 2];
  if (features.rows() == samples) return;
  std::string remedy = "Both need one row for each sample.";
  if (features.cols() == samples) remedy = "The features seem to be features x time: transpose them.";
  if (std::ranges::contains(shape, features.rows()))
    remedy = shape.size() == 2 ? "The responses seem to be voxels x time: transpose them to time x voxels."
                               : "Save the responses as repeats x time x voxels.";
  throw InputError("{} is {}, but {} is {} x {}\n  {}", responses.describe(), describe_shape(shape),
                   source.describe(), features.rows(), features.cols(), remedy);
}

std::shared_ptr<const io::Array> open_responses(const io::MatrixSource& source, bool repeats_allowed) {
  std::shared_ptr<const io::Array> array = io::open_array(source);
  const Shape shape = array->shape();
  if (shape.size() < 2 || shape.size() > (repeats_allowed ? 3U : 2U) || element_count(shape) == 0)
    throw InputError("{} has the shape {}\n  Responses are time x voxels{}.", source.describe(),
                     describe_shape(shape), repeats_allowed ? ", or repeats x time x voxels" : "");
  return array;
}

void add_test_features(const InputSettings& settings, const Shape& shape, encoding::FeatureSpace& space) {
  if (const io::MatrixSource* given = test_features_of(settings, space.name, true)) {
    space.test = read_features(*given, space);
    return check_same_samples(*settings.test_responses, shape, *given, space.test);
  }
  space.test = space.train.colwise().mean().replicate(shape[shape.size() - 2], 1);  // It is not predicted.
}

void add_test_matrices(const InputSettings& settings, Experiment& experiment) {
  check_test_spaces(settings);
  experiment.series.push_back(open_responses(*settings.test_responses, true));
  const Shape shape = experiment.series.back()->shape();
  for (encoding::FeatureSpace& space : experiment.spaces) add_test_features(settings, shape, space);
  if (shape.back() != experiment.voxels())
    throw InputError("{} has {} voxels, but {} has {}", settings.test_responses->describe(), shape.back(),
                     settings.responses->describe(), experiment.voxels());
  experiment.test_repeats.assign(
      shape.size() == 3 ? shape[0] : 1,
      {read_run_starts(settings.test_runs, shape[shape.size() - 2]), experiment.training.window});
}

}  // namespace

Experiment open_matrices(const InputSettings& settings, std::optional<double> fallback_tr) {
  if (settings.features.empty()) throw InputError("--responses needs --features NAME=MATRIX");
  if (settings.mask)
    throw InputError("--mask goes with --runs-table\n  A matrix does not say which voxel each column is.");
  if (!settings.test_responses && (!settings.test_features.empty() || settings.test_runs))
    throw InputError("--test-features and --test-runs need --test-responses");
  Experiment experiment;
  experiment.series.push_back(open_responses(*settings.responses, false));
  const Shape shape = experiment.series.back()->shape();
  experiment.layout = in_context(settings.responses->describe(), [&] { return matrix_layout(shape[1]); });
  for (const auto& [name, source] : settings.features) {
    encoding::FeatureSpace& space = experiment.spaces.emplace_back();
    space.name = name;
    space.train = read_features(source, space);
    check_same_samples(*settings.responses, shape, source, space.train);
  }
  experiment.tr_seconds = settings.tr_seconds ? settings.tr_seconds : fallback_tr;
  experiment.training = {read_run_starts(settings.runs, shape[0]),
                         drift_window(settings, experiment.tr_seconds)};
  if (!settings.runs)
    experiment.warnings.emplace_back("Without --runs, the responses count as a single run.");
  if (settings.test_responses) add_test_matrices(settings, experiment);
  return experiment;
}

}  // namespace semcortex::voxelwise
