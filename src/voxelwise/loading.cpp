#include "voxelwise/loading.hpp"

#include <cmath>
#include <map>
#include <set>

#include "semcortex/io/matrix_file.hpp"

namespace semcortex::voxelwise {
namespace {

void check_finite(const Matrix& features, const io::MatrixSource& source) {
  const auto values = values_of(features);
  const Index at =
      std::ranges::find_if(values, [](double value) { return !std::isfinite(value); }) - values.begin();
  if (at < features.size())
    throw InputError("{}: row {}, column {} (from 0) is missing or infinite\n  Features must be finite.",
                     source.describe(), at / features.cols(), at % features.cols());
}

std::vector<Index> places_of_names(const std::vector<std::string>& wanted,
                                   const std::vector<std::string>& present, const io::MatrixSource& source) {
  std::multimap<std::string_view, Index> unused;
  for (const std::string& name : present) unused.emplace(name, std::ssize(unused));
  std::vector<Index> places;
  for (const std::string& name : wanted) {
    const auto found = unused.lower_bound(name);
    if (found == unused.end() || found->first != name)
      throw InputError("{} has no column {}, which the other features of its space have", source.describe(),
                       name);
    places.push_back(found->second);
    unused.erase(found);
  }
  return places;
}

}  // namespace

Matrix read_features(const io::MatrixSource& source, encoding::FeatureSpace& space) {
  io::LabelledMatrix read = io::read_matrix(source);
  check_finite(read.values, source);
  if (space.train.size() > 0 && read.values.cols() != space.train.cols())
    throw InputError("{} has {} columns, but the other features of {} have {}", source.describe(),
                     read.values.cols(), space.name, space.train.cols());
  if (space.feature_names.empty()) space.feature_names = read.column_labels;
  if (read.column_labels.empty() || read.column_labels == space.feature_names) return std::move(read.values);
  return read.values(Eigen::all, places_of_names(space.feature_names, read.column_labels, source));
}

void check_test_spaces(const InputSettings& settings) {
  for (const auto& test : settings.test_features) {
    if (!std::ranges::contains(settings.features, test.name, &cli::Named<io::MatrixSource>::name))
      throw InputError("--test-features names {}, which --features does not", test.name);
    if (std::ranges::count(settings.test_features, test.name, &cli::Named<io::MatrixSource>::name) > 1)
      throw InputError("--test-features names {} twice", test.name);
  }
}

const io::MatrixSource* test_features_of(const InputSettings& settings, const std::string& space,
                                         bool tested) {
  const auto given = std::ranges::find(settings.test_features, space, &cli::Named<io::MatrixSource>::name);
  if (given != settings.test_features.end()) return &given->value;
  if (tested && !std::ranges::contains(settings.nuisance, space))
    throw InputError("the test responses need --test-features {}=MATRIX", space);
  return nullptr;
}

double required_tr(std::optional<double> tr_seconds, std::string_view purpose) {
  if (!tr_seconds) throw InputError("the TR is not known, and {}\n  Give --tr SECONDS.", purpose);
  if (*tr_seconds < 0.01 || *tr_seconds > 30)
    throw InputError("a TR of {:.6g} s is not believable\n  Give --tr in seconds.", *tr_seconds);
  return *tr_seconds;
}

void check_runs_listed_once(const io::Table& table) {
  if (table.rows() == 0) throw InputError("{} lists no runs", table.path().string());
  std::set<io::Path> seen;
  for (Index row = 0; row < table.rows(); ++row)
    if (!seen.insert(std::filesystem::weakly_canonical(table.file(row, "file"))).second)
      throw InputError("{}: {} is listed twice", table.place(row), table.text(row, "file"));
}

void define_run_options(cli::Options& options, std::optional<double>& tr_seconds,
                        std::vector<std::string>& confound_columns) {
  options.analysis("tr", tr_seconds, "Seconds between samples. By default from the NIfTI headers.")
      .above(0)
      .shown_as("SECONDS");
  options
      .analysis("confound-columns", confound_columns, "The confounds to remove, as names or shell patterns.")
      .shown_as("PATTERN ...");
}

Index drift_window(const InputSettings& settings, std::optional<double> tr_seconds) {
  if (settings.detrend_seconds == 0) return 0;
  const double tr = required_tr(tr_seconds, "--detrend-seconds needs it");
  const Index window = encoding::median_window(settings.detrend_seconds, tr);
  if (window < 3)
    throw InputError("--detrend-seconds {} spans under 3 samples of {:.6g} s, which would remove everything",
                     settings.detrend_seconds, tr);
  return window;
}

}  // namespace semcortex::voxelwise
