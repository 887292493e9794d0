#pragma once

#include "semcortex/encoding/design.hpp"
#include "semcortex/encoding/rounded_rows.hpp"

namespace semcortex::semantic {

/// A ridge fit to the training samples before the reserved ones, and what it makes of the later samples: the
/// reserved ones and then the test samples.
class EarlyFit {
 public:
  /// Responses are voxels x samples, with one penalty a voxel. Both must outlive this.
  EarlyFit(const encoding::Design& design, encoding::RoundedRowsRef responses, const Vector& penalties);

  /// Voxels x later samples.
  struct Series {
    MatrixF observed;  ///< Less the nuisance features' prediction.
    MatrixF predicted;
  };

  [[nodiscard]] Series later(std::span<const Index> voxels) const {
    return series_of(voxels, outputs_of(voxels, nuisance_.rows()));
  }

  /// Each voxel's correlation of the two series within the reserved samples; NaN where either is constant.
  [[nodiscard]] Vector reserved_r() const;

 private:
  /// The rows of `readout_` for the nuisance and for the first `samples`.
  [[nodiscard]] auto readout(Index samples) const { return readout_.topRows(nuisance_.cols() + samples); }

  /// Voxels x rows of `readout(samples)`.
  [[nodiscard]] MatrixF outputs_of(std::span<const Index> voxels, Index samples) const;
  [[nodiscard]] Series series_of(std::span<const Index> voxels, ConstMatrixRefF outputs) const;
  [[nodiscard]] Eigen::RowVectorXf gains(double penalty) const;

  encoding::RoundedRowsRef responses_;
  const Vector& penalties_;
  Block reserved_;
  Vector values_;  ///< The eigenvalues that are not zero.
  MatrixF
      projection_;    ///< Early samples x eigenvalues, in columns of length 1. `gains` shrink what it gives.
  MatrixF readout_;   ///< From that to the nuisance terms, and then to each later sample's prediction.
  MatrixF nuisance_;  ///< Later samples x nuisance terms.
};

}  // namespace semcortex::semantic
