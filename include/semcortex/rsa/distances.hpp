#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "semcortex/core/matrix.hpp"

namespace semcortex::rsa {

/// Euclidean, Mahalanobis and crossnobis are squared and divided by the number of voxels, as in rsatoolbox.
enum class Distance { correlation, cosine, euclidean, mahalanobis, crossnobis };

constexpr bool needs_runs(Distance distance) {
  return distance == Distance::mahalanobis || distance == Distance::crossnobis;
}

/// The noise that Mahalanobis and crossnobis distances divide by. It is estimated from the differences
/// between the runs and their mean: not at all, voxel by voxel, or as a covariance shrunk to its diagonal.
enum class Noise { none, diagonal, shrunk };

/// Crossnobis is unbiased only if its noise is not estimated from the same runs.
constexpr Noise default_noise(Distance distance) {
  return distance == Distance::mahalanobis ? Noise::shrunk : Noise::none;
}

/// One subject's responses, stored as voxels x runs x conditions. `runs` is 1 for run averages.
template <class T>
struct Responses {
  const T* values = nullptr;
  Index runs = 1;
  Index conditions = 0;
  Index voxel_stride = runs * conditions;
};

/// Computes RDMs over subsets of voxels, keeping its workspace from one call to the next.
class RdmMaker {
 public:
  explicit RdmMaker(Distance distance, Noise noise = Noise::none) : distance_(distance), noise_(noise) {}

  /// Adds `weight` times the RDM to `rdm`. The pairs of a pattern that has no correlation (it is constant)
  /// or no cosine (it is zero) become NaN. T is float or double, and is the precision of the products.
  template <class T>
  void add(const Responses<T>& responses, std::span<const std::int32_t> voxels, double weight,
           std::span<double> rdm);

 private:
  Distance distance_;
  Noise noise_;
  std::vector<std::byte> workspace_;
};

/// The RDM of conditions x features.
Vector rdm_of(ConstMatrixRef patterns, Distance distance);

/// Whether the values differ by more than the rounding of float32 data can explain.
bool varies(std::span<const double> rdm, Distance distance);

}  // namespace semcortex::rsa
