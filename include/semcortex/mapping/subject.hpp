#pragma once

#include "semcortex/job/job.hpp"

namespace semcortex::mapping {

/// Voxels x features: rows of a result's /weights, averaged over the delays if it has any. `voxels` must
/// ascend.
MatrixF mean_weights(const io::Hdf5File& file, std::span<const Index> voxels);

/// One subject's result of `encode`.
class Subject {
 public:
  /// Names the result as an input of `job`.
  Subject(const io::Path& folder, job::Job& job);

  [[nodiscard]] const io::Path& folder() const { return folder_; }
  [[nodiscard]] const job::StoredResult& result() const { return result_; }
  [[nodiscard]] const std::vector<std::string>& features() const { return features_; }
  [[nodiscard]] Index voxels() const { return penalties_.size(); }

  /// NaN for a voxel that was not fitted. Of banded ridge's, the smallest among the modelled spaces.
  [[nodiscard]] const Vector& penalties() const { return penalties_; }
  [[nodiscard]] bool banded() const { return result_.hdf5.has("space_penalty"); }

  /// One value a voxel, such as "r".
  [[nodiscard]] Eigen::ArrayXd column(const std::string& name) const {
    return result_.hdf5.read_matrix(name);
  }

  /// The fitted voxels whose held-out p is below `level`; all of them for a level of 1.
  [[nodiscard]] std::vector<Index> predicted_voxels(double level) const;

  [[nodiscard]] MatrixF weights(std::span<const Index> voxels) const {
    return mean_weights(result_.hdf5, voxels);
  }

  /// The same for every encoding of the same responses, wherever it is kept and whatever its features.
  [[nodiscard]] std::string identity() const;

  /// Each throws InputError with the remedy.
  void require_weights() const;
  void require_test_data() const;
  void require_features(std::span<const std::string> expected, const io::Path& other) const;

 private:
  io::Path folder_;
  job::StoredResult result_;
  std::vector<std::string> features_;
  Vector penalties_;
};

/// A result of `semantic-space`, as it applies to one subject.
class StoredSpace {
 public:
  /// Unless `pooled`, a subject who is one of several in the space is left out of it.
  StoredSpace(const io::Path& folder, const Subject& subject, bool pooled, job::Job& job);

  [[nodiscard]] bool leaves_subject_out() const { return left_out_.has_value(); }

  /// The most components that a resample of its voxels can be trusted to have.
  [[nodiscard]] Index most_components() const;

  [[nodiscard]] MatrixF components(Index count) const;

  /// The weights that the components came from.
  [[nodiscard]] MatrixF weights() const;
  [[nodiscard]] Index voxels() const;

 private:
  job::StoredResult result_;
  std::vector<Index> voxel_counts_;
  std::optional<Index> left_out_;
};

}  // namespace semcortex::mapping
