#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "semcortex/encoding/ridge.hpp"

namespace semcortex::encoding {

/// Means over the folds, each counting equally: penalties x voxels.
struct FoldScores {
  Matrix gain;  ///< By how much the mean squared error is below that of predicting zero.
  Matrix r;     ///< A fold whose prediction is constant counts as 0.
};

struct Validation {
  FoldScores scores;
  /// If asked for: given one index into the penalties a voxel, predicts each fold from the others.
  /// Returns samples x voxels.
  std::function<MatrixF(std::span<const Index>)> held_out;
};

/// Scores ridge fits that each leave one fold out, for every penalty at once.
class CrossValidator {
 public:
  virtual ~CrossValidator() = default;

  /// `projected` is `Ridge::project` of the responses, which must be finite.
  [[nodiscard]] virtual Validation validate(ConstMatrixRefF responses, ConstMatrixRefF projected,
                                            bool keep_predictions) const = 0;
};

/// `spectrum` is `design_spectrum` in the same form.
std::unique_ptr<CrossValidator> make_cross_validator(const numeric::Spectrum& spectrum, Form form,
                                                     const Runs& folds, std::span<const double> penalties,
                                                     const Workshop& workshop = make_here);

}  // namespace semcortex::encoding
