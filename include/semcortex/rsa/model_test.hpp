#pragma once

#include "semcortex/rsa/comparer.hpp"
#include "semcortex/rsa/shuffles.hpp"

namespace semcortex::rsa {

/// Compares brains with one model, as labelled and under shuffles. With `controls` it is the partial
/// comparison: RDMs are prepared (ranked, say) and then regressed on the controls, and the shuffles are
/// Freedman and Lane's, which move only the brain's residual. Controls need a dot-product comparison.
class ModelTest {
 public:
  /// A shuffled value reaches the observed one if it is at most this far below: float32 products round.
  static constexpr float tie_margin = 1e-6F;

  ModelTest(Comparer comparer, std::span<const double> model, std::vector<Vector> controls = {});

  [[nodiscard]] const Comparer& comparer() const { return comparer_; }

  /// False if the model is constant over the kept pairs, or the controls explain all of it.
  [[nodiscard]] bool defined() const { return !design_.hasNaN(); }

  /// The brain's side, from `comparer().prepare(rdm)`. Without controls it is that vector itself.
  [[nodiscard]] Vector brain_side(Vector prepared) const;

  [[nodiscard]] double observed(const Vector& brain_side) const;

  /// The model's side for the shuffles in `range`: a row for each, and then as many again for each control.
  /// Pairs that are left out stay where they are in the brain.
  [[nodiscard]] MatrixF model_side(const Shuffles& shuffles, Block range) const;

  /// Brains x shuffles, from rows of `brain_side` and a `model_side`.
  [[nodiscard]] MatrixF shuffled(ConstMatrixRefF brains, ConstMatrixRefF model_side) const;

 private:
  [[nodiscard]] Matrix design_for(std::span<const Index> order) const;

  Comparer comparer_;
  std::vector<Vector> rdms_;  // The model, then the controls.
  Matrix design_;             // Prepared and orthonormal: the model's residual, then a basis of the controls.
  std::vector<MatrixF> squares_;  // The design's rows, if they can be relabelled as they are.
};

}  // namespace semcortex::rsa
