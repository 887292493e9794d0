#include "semcortex/rsa/stable_voxels.hpp"

#include <algorithm>

#include "semcortex/rsa/pairs.hpp"

namespace semcortex::rsa {

Stability::Stability(const Responses<float>& responses, std::span<const std::int32_t> voxels)
    : runs_(responses.runs),
      voxels_(voxels.begin(), voxels.end()),
      correlations_(voxels.size(), pair_count(runs_)) {
  Matrix profiles;
  Vector scales(runs_);
  for (Index row = 0; row < correlations_.rows(); ++row) {
    const float* first = responses.values + voxels[row] * responses.voxel_stride;
    profiles = ConstMapOf<float>(first, runs_, responses.conditions).cast<double>();
    for (Index run = 0; run < runs_; ++run) {
      profiles.row(run).array() -= profiles.row(run).mean();
      const double length = profiles.row(run).norm();
      scales[run] = length > 0 ? 1 / length : 0;
    }
    for (Index a = 0, pair = 0; a < runs_; ++a)
      for (Index b = a + 1; b < runs_; ++b)
        correlations_(row, pair++) = profiles.row(a).dot(profiles.row(b)) * scales[a] * scales[b];
  }
}

std::vector<std::int32_t> Stability::ranking(std::span<const Index> left_out) const {
  Matrix used = Matrix::Ones(runs_, runs_);
  for (const Index run : left_out) {
    used.row(run).setZero();
    used.col(run).setZero();
  }
  const Vector stability = correlations_.lazyProduct(condensed(used));
  auto order = sequence<std::int32_t>(stability.size());
  std::stable_sort(order.begin(), order.end(), [&](auto a, auto b) { return stability[a] > stability[b]; });
  for (std::int32_t& place : order) place = voxels_[place];
  return order;
}

}  // namespace semcortex::rsa
