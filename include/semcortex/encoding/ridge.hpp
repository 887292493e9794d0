#pragma once

#include <span>

#include "semcortex/core/matrix.hpp"
#include "semcortex/encoding/runs.hpp"
#include "semcortex/encoding/workshop.hpp"
#include "semcortex/numeric/decompositions.hpp"

namespace semcortex::encoding {

/// The primal form decomposes features x features, the dual form samples x samples.
enum class Form { primal, dual };

struct ProblemSize {
  Index columns = 0;
  Runs folds;
  Index penalties = 0;
  Index voxels = 0;
};

/// The form that takes fewer operations.
Form cheaper_form(const ProblemSize& size);

/// An upper estimate of the memory that the design, its decomposition and the folds take.
Index solver_bytes(const ProblemSize& size);

/// The eigenvalues of X X' for the design X, and their vectors over the samples. Values that are rounding
/// error are exactly zero: the dual form keeps their vectors, and the primal form drops them.
numeric::Spectrum design_spectrum(ConstMatrixRef design, Form form, const Workshop& workshop = make_here);

/// Sets to zero the eigenvalues that are rounding error beside `largest`, and counts the others.
Index discard_null_values(Vector& values, double largest);

/// Minimises |y - Xw|^2 + penalty |w|^2, with no intercept, for each column y of samples x voxels.
class Ridge {
 public:
  Ridge(ConstMatrixRef design, const numeric::Spectrum& spectrum, const Workshop& workshop = make_here);
  /// In whichever form has the smaller decomposition.
  explicit Ridge(ConstMatrixRef design);

  /// Voxels x columns of the design, given one penalty a voxel.
  [[nodiscard]] MatrixF weights(ConstMatrixRefF responses, std::span<const double> penalties) const;

  /// The steps of `weights`: responses to their coordinates along the eigenvectors, those to the weights'
  /// coordinates along `directions`, and those to weights.
  [[nodiscard]] MatrixF project(ConstMatrixRefF responses) const;
  [[nodiscard]] MatrixF shrink(ConstMatrixRefF projected, std::span<const double> penalties) const;
  [[nodiscard]] MatrixF expand(ConstMatrixRefF shrunk) const;

  [[nodiscard]] const MatrixF& eigenvectors() const { return eigenvectors_; }
  /// The right singular vectors: rank x columns.
  [[nodiscard]] ConstMapOf<float> directions() const {
    return {directions_.data<float>(), values_.size(), columns_};
  }

 private:
  Vector values_;
  MatrixF eigenvectors_;
  Index columns_;
  Pieces directions_;
};

}  // namespace semcortex::encoding
