#pragma once

#include <cstdint>

#include "semcortex/encoding/design.hpp"

// Banded ridge gives each feature space a penalty of its own (Nunez-Elizalde et al. 2019). For fixed ratios
// between the penalties it is ordinary ridge on rescaled spaces, so the search is over those ratios.
namespace semcortex::encoding {

Index default_candidate_count(Index spaces);

/// Candidates x spaces, for `Model`. Spaces are first brought to equal variance, so that their units do
/// not matter. The candidates are the even mixture, each space nearly alone, and mixtures between these.
Matrix emphasis_candidates(const Design& design, Index count);

/// The best candidate and penalty so far for each voxel. Among equals the earlier one stays.
class BestChoices {
 public:
  explicit BestChoices(Index voxels) : choices_(voxels) {}

  struct Choice {
    Index candidate = 0;
    double penalty = not_a_number;  ///< NaN for a voxel that has no scores.
    double r = not_a_number;
    double score = -std::numeric_limits<double>::infinity();
  };

  /// `scores` and `r` are voxels x penalties, NaN for a voxel that cannot be fitted. If `shared`, every
  /// voxel is judged by the mean score of all.
  void consider(Index candidate, std::span<const double> penalties, ConstMatrixRef scores, ConstMatrixRef r,
                bool shared);

  [[nodiscard]] const Choice& operator[](Index voxel) const { return choices_[voxel]; }
  [[nodiscard]] std::vector<Index> voxels_of(Index candidate) const;

 private:
  std::vector<Choice> choices_;
};

}  // namespace semcortex::encoding
