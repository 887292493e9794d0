#pragma once

#include "encoding/columns.hpp"
#include "semcortex/encoding/cross_validation.hpp"

namespace semcortex::encoding {

std::unique_ptr<CrossValidator> primal_validator(const numeric::Spectrum& spectrum, const Runs& folds,
                                                 std::span<const double> penalties);
std::unique_ptr<CrossValidator> dual_validator(const numeric::Spectrum& spectrum, const Runs& folds,
                                               std::span<const double> penalties, const Workshop& workshop);

/// Predictions shrink as 1 / penalty. They are held multiplied by this, so that their squares fit a float.
inline double magnification(double penalty, double largest_value) { return 1 + penalty / largest_value; }

/// Sums over one fold's samples of a magnified prediction p, for each voxel.
struct PredictionSums {
  Row p;
  Row p_squared;
  Row p_times_y;
};

/// Adds one fold's share to the scores.
class FoldScorer {
 public:
  FoldScorer(ConstMatrixRefF held_out_responses, Index folds);
  void add(const PredictionSums& sums, double magnified_by, Index penalty, FoldScores& scores) const;

 private:
  double samples_;
  double folds_;
  Row mean_;
  Row spread_;
};

inline FoldScores zero_scores(Index penalties, Index voxels) {
  return {Matrix::Zero(penalties, voxels), Matrix::Zero(penalties, voxels)};
}

}  // namespace semcortex::encoding
