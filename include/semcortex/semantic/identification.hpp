#pragma once

#include "semcortex/encoding/design.hpp"
#include "semcortex/encoding/rounded_rows.hpp"

namespace semcortex::semantic {

/// Stretches of the test samples, each within one run, that are told apart from each other.
class Windows {
 public:
  /// A match is right if it is in the same run and at most `tolerance` samples off.
  Windows(const encoding::Runs& runs, Index length, Index tolerance);

  [[nodiscard]] const std::vector<Index>& starts() const { return starts_; }

  /// The accuracy of a blind guess.
  [[nodiscard]] double chance() const;

  /// Observed windows x predicted windows, from the same for single samples.
  [[nodiscard]] Matrix summed(const Matrix& log_likelihoods) const;

  /// The share of windows whose likeliest match is right. Equally likely matches share the credit.
  [[nodiscard]] double accuracy(const Matrix& window_log_likelihoods) const;

 private:
  Index length_;
  std::vector<Index> starts_;
  Eigen::Array<bool, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor> right_;
};

/// Observed samples x predicted samples: the Gaussian log likelihood, up to a constant for each row. The
/// covariance is that of `residuals`, shrunk towards its diagonal by Ledoit and Wolf's rule. All three are
/// samples x voxels, and are centred here. Works through samples x samples, never voxels x voxels.
Matrix log_likelihoods(Matrix observed, Matrix predicted, Matrix residuals);

/// The last tenth of the training samples, which chooses the voxels and measures their noise.
Block reserved_samples(Index samples);

/// Refits the design without the reserved samples, keeps the `count` voxels that it predicts best in them,
/// and gives the `log_likelihoods` of the test samples, less the nuisance features' prediction.
/// `responses` are voxels x (training samples, then test samples), with one penalty a voxel.
Matrix test_log_likelihoods(const encoding::Design& design, encoding::RoundedRowsRef responses,
                            const Vector& penalties, Index count);

/// The features of all spaces that are not a nuisance, side by side.
encoding::FeatureSpace modelled_features(std::span<const encoding::FeatureSpace> spaces);

/// (Training samples, then test samples) x components, of the modelled features.
Matrix feature_coordinates(std::span<const encoding::FeatureSpace> spaces, ConstMatrixRefF components);

/// The same spaces, with the modelled features replaced by some columns of their `feature_coordinates`.
std::vector<encoding::FeatureSpace> projected_features(std::span<const encoding::FeatureSpace> spaces,
                                                       ConstMatrixRef coordinates);

}  // namespace semcortex::semantic
