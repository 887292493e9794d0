#pragma once

#include "semcortex/core/matrix.hpp"
#include "semcortex/vision/nearest.hpp"
#include "semcortex/vision/sample.hpp"

namespace semcortex::vision {

/// In 384 dimensions nearly all of a descriptor's probability falls on one or two components.
inline constexpr Index most_shares = 8;

/// A descriptor's most probable components, most probable first. Unused places have probability 0.
struct Shares {
  std::array<Word, most_shares> words{};
  std::array<float, most_shares> probabilities{};
};

/// Keeps a component from collapsing onto the hue and saturation of grey pictures, which are all zero.
inline constexpr float least_variance = 10;

/// Gaussians with diagonal covariances.
class Mixture {
 public:
  /// A row holds a component's weight, its 384 means and its 384 variances.
  static constexpr Index table_columns = 1 + 2 * descriptor_length;

  /// Throws InputError unless all values are finite, and weights and variances positive.
  explicit Mixture(MatrixF table);

  /// Equal, round Gaussians at the codewords: a start for `refitted`.
  static Mixture around(const Codebook& codebook, double mean_squared_distance);

  [[nodiscard]] const MatrixF& table() const { return table_; }
  [[nodiscard]] Index size() const { return table_.rows(); }
  [[nodiscard]] float weight(Index word) const { return table_(word, 0); }
  [[nodiscard]] auto mean(Index word) const { return table_.row(word).segment<descriptor_length>(1).array(); }
  [[nodiscard]] auto variance(Index word) const { return table_.row(word).tail<descriptor_length>().array(); }

  /// The expectation step. Returns the sum of the descriptors' log densities.
  double share_out(Descriptors descriptors, std::span<Shares> shares) const;

  /// The maximisation step. A component with no share keeps its place and shape.
  [[nodiscard]] Mixture refitted(const Sample& sample, std::span<const Shares> shares) const;

 private:
  MatrixF table_;
  MatrixF coefficients_;  // Of x and of x squared in each component's log density.
  Eigen::RowVectorXf constants_;
};

/// Sums, for each component, of probability p, p (x - mean) and p (x - mean)^2.
class Moments {
 public:
  explicit Moments(const Mixture& mixture);

  void add(const Descriptor& descriptor, const Shares& shares);

  /// Laid out as Mixture::table.
  [[nodiscard]] const MatrixF& sums() const { return sums_; }

  /// The improved Fisher vector of Perronnin et al. (2010): gradients for all the means, then for all the
  /// deviations, with signed square roots taken and scaled to unit length. Zero if nothing was added.
  [[nodiscard]] MatrixF fisher_vector() const;

 private:
  const Mixture* mixture_;
  MatrixF sums_;
};

}  // namespace semcortex::vision
