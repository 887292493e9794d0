#pragma once

#include "semcortex/rsa/distances.hpp"

namespace semcortex::rsa {

/// Ranks voxels by stability: the mean, over pairs of runs, of Pearson's r between a voxel's responses to the
/// conditions (Mitchell et al. 2008). A run in which a voxel is constant gives r = 0.
class Stability {
 public:
  Stability(const Responses<float>& responses, std::span<const std::int32_t> voxels);

  /// The voxels, most stable first and ties in the given order, judged on all runs but those `left_out`.
  [[nodiscard]] std::vector<std::int32_t> ranking(std::span<const Index> left_out = {}) const;

 private:
  Index runs_;
  std::vector<std::int32_t> voxels_;
  Matrix correlations_;  // Voxels x pairs of runs.
};

}  // namespace semcortex::rsa
