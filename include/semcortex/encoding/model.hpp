#pragma once

#include <memory>
#include <vector>

#include "semcortex/encoding/cross_validation.hpp"
#include "semcortex/encoding/design.hpp"

namespace semcortex::encoding {

enum class Score { mse, r };

inline constexpr Index default_penalty_count = 20;

/// `count` values from `first` to `last`, evenly spaced in their logarithm.
std::vector<double> logarithmic_grid(double first, double last, Index count);

/// From a hundredth of the median eigenvalue, which hardly shrinks, to a hundred times the largest.
std::vector<double> default_penalties(const Vector& eigenvalues);

/// The scores by which penalties are chosen, larger being better.
inline const Matrix& scores_by(Score score, const FoldScores& scores) {
  return score == Score::mse ? scores.gain : scores.r;
}

/// A decomposed design, in which space j has the penalty divided by `emphasis[j]`.
class Model {
 public:
  Model(const Design& design, const Vector& emphasis, const ProblemSize& size, Workshop workshop = make_here);

  [[nodiscard]] const Vector& eigenvalues() const { return spectrum_.values; }

  /// Prepares the folds for these penalties, in place of any earlier ones. The workshop's names get `prefix`.
  void set_penalties(std::vector<double> penalties, const std::string& prefix = "");
  [[nodiscard]] const std::vector<double>& penalties() const { return penalties_; }

  /// Responses are finite and samples x voxels, here and below.
  [[nodiscard]] FoldScores scores(ConstMatrixRefF responses) const;

  struct Fit {
    MatrixF weights;  ///< Voxels x columns of the design.
    Vector penalty;
    VectorF cv_r;         ///< Without the nuisance features' part of the prediction.
    MatrixF cv_split;     ///< Voxels x modelled spaces: see `split_r_squared`.
    MatrixF scores = {};  ///< Voxels x penalties: those by which `fit` chose.
  };

  /// Gives each voxel its best penalty, the smallest among equals.
  [[nodiscard]] Fit fit(ConstMatrixRefF responses, Score score) const;

  /// Gives each voxel its entry of `penalty`, which must be on the grid.
  [[nodiscard]] Fit fit_with(ConstMatrixRefF responses, const Vector& penalty) const;

  /// Whether cv_r needs the folds' predictions space by space, and so is not that of `scores`.
  [[nodiscard]] static bool splits_predictions(const Design& design);

  /// Voxels x columns of the design, without cross-validation.
  [[nodiscard]] MatrixF weights(ConstMatrixRefF responses, std::span<const double> penalties) const;

 private:
  using Chooser = std::function<std::vector<Index>(const FoldScores&)>;
  [[nodiscard]] Fit fit_choosing(ConstMatrixRefF responses, const Chooser& choose) const;
  [[nodiscard]] MatrixF weights_from(const MatrixF& projected, std::span<const double> penalties) const;
  void add_split_scores(ConstMatrixRefF responses, const MatrixF& projected, const MatrixF& held_out,
                        Fit& fit) const;

  Workshop workshop_;
  Runs folds_;
  Form form_;
  Eigen::RowVectorXd column_scale_;
  numeric::Spectrum spectrum_;
  std::unique_ptr<Ridge> ridge_;
  std::vector<MatrixF> space_maps_;  ///< For each modelled space, from shrunk coordinates to its prediction.
  std::vector<double> penalties_;
  std::unique_ptr<CrossValidator> validator_;
};

/// Each modelled space's part of the prediction of the test rows, from weights of voxels x columns.
class TestPredictor {
 public:
  explicit TestPredictor(const Design& design);
  [[nodiscard]] std::vector<MatrixF> parts(const MatrixF& weights) const;

 private:
  std::vector<std::vector<Index>> columns_;
  std::vector<MatrixF> features_;
};

MatrixF sum_of(std::span<const MatrixF> parts);

}  // namespace semcortex::encoding
