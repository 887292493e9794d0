#pragma once

#include "semcortex/io/matrix_source.hpp"
#include "semcortex/io/table.hpp"
#include "semcortex/voxelwise/experiment.hpp"

namespace semcortex::voxelwise {

/// Each fills the layout, the spaces, the runs, the series and the TR.
Experiment open_matrices(const InputSettings& settings, std::optional<double> fallback_tr);
Experiment open_runs_table(const InputSettings& settings, std::optional<double> fallback_tr);

/// Samples x features, all finite. A space without names takes the file's; one with names has the file's
/// columns put in their order.
Matrix read_features(const io::MatrixSource& source, encoding::FeatureSpace& space);

/// Refuses --test-features for a space that --features lacks, or twice for one.
void check_test_spaces(const InputSettings& settings);

/// Null if there are none, which is refused where there are test responses, unless the space is a nuisance.
const io::MatrixSource* test_features_of(const InputSettings& settings, const std::string& space,
                                         bool tested);

/// Throws InputError, saying what the TR is needed for, if it is not known.
double required_tr(std::optional<double> tr_seconds, std::string_view purpose);

/// Refuses a table without runs, or with one file twice.
void check_runs_listed_once(const io::Table& table);

/// --tr and --confound-columns.
void define_run_options(cli::Options& options, std::optional<double>& tr_seconds,
                        std::vector<std::string>& confound_columns);

/// 0 if no drift is to be removed.
Index drift_window(const InputSettings& settings, std::optional<double> tr_seconds);

}  // namespace semcortex::voxelwise
