#pragma once

#include "semcortex/encoding/model.hpp"
#include "semcortex/voxelwise/responses.hpp"

namespace semcortex::voxelwise {

struct FitSettings {
  std::vector<double> penalties;  ///< Empty for a grid that is scaled to the design.
  encoding::Score score = encoding::Score::mse;
  bool shared_penalty = false;
  Index band_candidates = 0;  ///< 0 for ordinary ridge.
  Index folds = 0;            ///< 0 for one a run.
  Index shuffles = 0;         ///< 0 for no p-values.
  bool keep_weights = true;
  bool keep_scores = true;

  [[nodiscard]] Index penalty_count() const {
    return penalties.empty() ? encoding::default_penalty_count : std::ssize(penalties);
  }
  [[nodiscard]] bool chooses() const { return penalty_count() > 1 || band_candidates > 1; }
  /// Banded ridge has a curve of scores for each candidate, and keeps none.
  [[nodiscard]] bool has_curves() const { return keep_scores && penalty_count() > 1 && band_candidates == 0; }
  [[nodiscard]] encoding::Runs folds_of(const encoding::Runs& runs) const {
    return folds > 0 ? encoding::contiguous_folds(encoding::sample_count(runs), folds)
                     : encoding::default_folds(runs);
  }
};

/// A regression whose responses are fetched as they are needed.
struct Problem {
  std::string name;  ///< Begins the names of its stages.
  encoding::Design design;
  Index delays = 1;
  encoding::Runs runs;
  Index voxels = 0;
  std::function<VoxelResponses(std::span<const Index>)> responses;
};

struct Fits {
  parallel::StageRows
      rows;  ///< The per-voxel datasets of encode's result.h5, as far as they apply, but for q.
  std::vector<double> grid;  ///< The settings' penalties, or else those of the curves.
};

/// Chooses the penalties and fits every voxel, in stages of `job`.
Fits fit_voxels(job::Job& job, const Problem& problem, const FitSettings& settings);

/// The mean over folds of the r of a fit that never saw the fold, even to choose its penalties.
VectorF nested_cv_r(job::Job& job, const Problem& problem, FitSettings settings);

/// What `fit_voxels` takes.
job::Needs needs_of_fit(const Experiment& experiment, const FitSettings& settings);

}  // namespace semcortex::voxelwise
