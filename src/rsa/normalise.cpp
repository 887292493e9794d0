#include "semcortex/rsa/normalise.hpp"

#include <cmath>

namespace semcortex::rsa {

void mark_unusable_voxels(MatrixF& responses, bool keep_constant) {
  for (auto voxel : responses.rowwise()) {
    const float change = (voxel.array() - voxel[0]).abs().sum();  // Not finite if any value is not.
    if (!std::isfinite(change) || (change == 0 && !keep_constant)) voxel.setConstant(not_a_number_f);
  }
}

void zscore_volumes(MatrixF& responses) {
  using Sums = Eigen::Array<double, 1, Eigen::Dynamic>;
  const auto usable = static_cast<double>(responses.col(0).array().isFinite().count());
  Sums mean = Sums::Zero(responses.cols());
  Sums variance = mean;
  for (const auto& voxel : responses.rowwise())
    if (!std::isnan(voxel[0])) mean += voxel.cast<double>().array();
  mean /= usable;
  for (const auto& voxel : responses.rowwise())
    if (!std::isnan(voxel[0])) variance += (voxel.cast<double>().array() - mean).square();
  const Sums scale = (variance > 0).select((usable / variance).sqrt(), 0.0);
  for (auto voxel : responses.rowwise())
    voxel = ((voxel.cast<double>().array() - mean) * scale).cast<float>();
}

void zscore_voxels(MatrixF& responses, Index conditions) {
  MapOf<float> profiles(responses.data(), responses.size() / conditions, conditions);
  for (auto profile : profiles.rowwise()) {
    const Vector centred = profile.cast<double>().array() - profile.cast<double>().mean();
    profile = (centred.normalized() * std::sqrt(static_cast<double>(conditions))).cast<float>();
  }
}

MatrixF mean_of_runs(const MatrixF& responses, Index conditions) {
  const Index runs = responses.cols() / conditions;
  Matrix sum = Matrix::Zero(responses.rows(), conditions);
  for (Index run = 0; run < runs; ++run)
    sum += responses.middleCols(run * conditions, conditions).cast<double>();
  return (sum / static_cast<double>(runs)).cast<float>();
}

}  // namespace semcortex::rsa
