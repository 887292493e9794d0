#pragma once

#include "semcortex/job/job.hpp"
#include "semcortex/voxelwise/layout.hpp"
#include "semcortex/voxelwise/run_files.hpp"

namespace semcortex::voxelwise {

struct ConditionSettings {
  io::Path runs_table;
  std::optional<io::Path> mask;
  std::optional<double> tr_seconds;
  double high_pass_seconds = 128;
  double slice_time = 0;
  std::vector<std::string> confound_columns = default_confounds();

  void define(cli::Options& options);
};

/// One run of one subject, with its linear model.
struct ConditionRun {
  std::string subject;
  Index number = 0;  ///< Among the subject's runs, from 1.
  std::shared_ptr<const Layout> layout;
  std::shared_ptr<const io::Array> series;
  std::vector<std::string> conditions;
  Matrix regressors;
  encoding::ConditionEstimator estimator;

  /// Conditions x voxels. Reads the whole run.
  [[nodiscard]] MatrixF estimate(bool as_t) const;
  [[nodiscard]] Index memory_bytes() const;
};

/// Checks every run's header, events and confounds, and names them as inputs of `job`.
std::vector<ConditionRun> open_condition_runs(const ConditionSettings& settings, job::Job& job);

}  // namespace semcortex::voxelwise
