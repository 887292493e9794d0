#pragma once

#include "semcortex/mapping/charts.hpp"

namespace semcortex::mapping {

struct SpaceSettings {
  std::vector<io::Path> encodings;
  double voxel_p = 0.05;
  bool keep_penalties = false;
  Index components = 20;
  Index dimensions = 4;
  Index resamples = 1000;
  Index shifts = 199;
  bool paper_verdict = false;

  std::optional<io::Path> hypotheses;
  std::optional<io::Path> wordnet;
  Index hypothesis_resamples = 100;

  std::vector<io::Path> mappers;
  std::vector<cli::Named<io::Path>> region_masks;
  std::vector<cli::Named<Index>> voxels;
  std::vector<io::Path> baselines;
  ChartFiles chart;  ///< Its paths may hold {subject}, and its mapper is one of `mappers`.
};

/// Checks the inputs, runs the stages and publishes.
void find_semantic_space(const SpaceSettings& settings, job::Job& job);

}  // namespace semcortex::mapping
