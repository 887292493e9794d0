#pragma once

#include <optional>

#include "semcortex/encoding/banded.hpp"
#include "semcortex/encoding/prediction.hpp"
#include "semcortex/voxelwise/fitting.hpp"

namespace semcortex::voxelwise {

/// Keeps the voxels that can be fitted, and says which those were.
std::vector<Index> keep_usable(VoxelResponses& responses);

/// Turns fits into the rows of the outputs.
class VoxelFits {
 public:
  VoxelFits(const Problem& problem, const FitSettings& settings, std::uint64_t seed);

  [[nodiscard]] std::vector<parallel::Output> outputs() const;

  /// Every row but those of `usable` is NaN. `responses` and `fit` hold the usable voxels alone.
  void fill(parallel::BlockRows& rows, std::span<const Index> usable, const VoxelResponses& responses,
            const encoding::Model::Fit& fit, const Vector& emphasis) const;

 private:
  [[nodiscard]] bool has_several_spaces() const { return design_->modelled_spaces.size() > 1; }

  const encoding::Design* design_;
  const FitSettings* settings_;
  Index delays_;
  std::optional<encoding::TestPredictor> predictor_;
  std::optional<encoding::BlockShuffles> shuffles_;
};

}  // namespace semcortex::voxelwise
