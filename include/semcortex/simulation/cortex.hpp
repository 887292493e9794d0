#pragma once

#include "semcortex/brain/mesh.hpp"
#include "semcortex/simulation/movies.hpp"

namespace semcortex::simulation {

inline constexpr Index planted_dimensions = 4;

/// What is planted in one subject. There is one voxel for each vertex of the mesh.
struct PlantedMaps {
  Matrix coordinates;    ///< Voxels x 4: where each voxel's category weights lie in the planted space.
  Vector semantic_gain;  ///< From 0, for a voxel that ignores the categories, to 1.
  Vector motion_gain;
};

/// A square sheet of cortex that watches the movies. A voxel's category weights are its coordinates times
/// four dimensions that all subjects share, plus weights of its own that no other voxel shares.
class Cortex {
 public:
  /// `side` counts vertices.
  Cortex(const Movies& movies, Index side, Index test_repeats, std::uint64_t seed);

  [[nodiscard]] const brain::Mesh& mesh() const { return mesh_; }

  /// 4 x categories. Over the training movies, their time courses are uncorrelated and of variance 1.
  [[nodiscard]] const Matrix& dimensions() const { return dimensions_; }

  [[nodiscard]] PlantedMaps maps(Index subject) const;

  /// The training samples, and then each repeat of the test samples.
  [[nodiscard]] Index stored_rows() const { return train_.rows() + test_repeats_ * test_.rows(); }

  /// Voxels x `stored_rows`, with AR(1) noise of variance 1.
  [[nodiscard]] MatrixF responses(Index subject, const Block& voxels) const;

 private:
  [[nodiscard]] MatrixF weights(Index subject, const Block& voxels) const;

  std::uint64_t seed_;
  Index side_;
  Index test_repeats_;
  brain::Mesh mesh_;
  MatrixF train_;  ///< The categories and then the motion, after the haemodynamic response.
  MatrixF test_;
  Matrix dimensions_;
  MatrixF own_weights_;  ///< From independent normal draws to a voxel's own weights.
};

}  // namespace semcortex::simulation
