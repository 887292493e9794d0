#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "semcortex/brain/graph.hpp"

namespace semcortex::brain {

/// The nodes of a map (voxels or vertices): which of them touch, and how much each counts in a cluster.
class Adjacency {
 public:
  /// The mask's voxels, each of weight 1. They touch by a face (6), an edge (18) or a corner (26).
  Adjacency(const Mask& mask, Index connectivity);

  /// The listed vertices, in that order, each weighted by its area in square millimetres.
  Adjacency(const Mesh& mesh, std::span<const Index> vertices);

  [[nodiscard]] Index nodes() const { return std::ssize(weights_); }
  [[nodiscard]] double weight(Index node) const { return weights_[node]; }

  /// Short lists are filled up with the node itself, since loops of one length run much faster.
  [[nodiscard]] std::span<const std::int32_t> neighbours(Index node) const {
    return std::span(neighbours_).subspan(starts_[node], starts_[node + 1] - starts_[node]);
  }

 private:
  void list_neighbours(const VoxelGraph& graph, Index least);

  std::vector<double> weights_;
  std::vector<std::uint32_t> starts_{0};
  std::vector<std::int32_t> neighbours_;
};

/// Which values of a map form clusters. With `both`, no cluster holds values of both signs.
enum class Signs : std::uint8_t { positive, both };

struct Cluster {
  float size = 0;  ///< The sum of its nodes' weights.
  float mass = 0;  ///< The sum of weight x (|value| - threshold).
  Index nodes = 0;
  Index peak = 0;  ///< The node furthest from zero, or the first of several. It gives the sign.
};

inline constexpr std::int32_t no_cluster = -1;

struct Clusters {
  std::vector<Cluster> clusters;     ///< Largest size first.
  std::vector<std::int32_t> labels;  ///< For each node, its place in `clusters` or `no_cluster`.
};

/// Zero where there is no cluster. The two may come from different clusters.
struct LargestCluster {
  float size = 0;
  float mass = 0;
};

/// Finds the connected nodes whose values exceed a threshold, which is not negative. NaN is in no cluster.
/// Its memory serves one map after another, and the adjacency must outlive it.
class ClusterFinder {
 public:
  ClusterFinder(const Adjacency& adjacency, Signs signs, float threshold);

  Clusters clusters(std::span<const float> map);
  LargestCluster largest(std::span<const float> map);

 private:
  void label(std::span<const float> map);
  Cluster grow(std::span<const float> map, std::int32_t seed);

  const Adjacency* adjacency_;
  Signs signs_;
  float threshold_;
  Clusters found_;
  std::vector<std::int32_t> queue_;
};

/// Threshold-free cluster enhancement (Smith and Nichols 2009): for each node, the integral from zero to its
/// value of size(h)^extent_power x h^2 dh, where size(h) is that of its cluster at threshold h. The integral
/// is exact, with no step. Its memory serves one map after another, and the adjacency must outlive it.
class Tfce {
 public:
  /// The usual `extent_power` is 0.5 for volumes and 1 for surfaces.
  Tfce(const Adjacency& adjacency, Signs signs, double extent_power = 0.5);
  Tfce(Tfce&&) noexcept;
  Tfce& operator=(Tfce&&) noexcept;
  Tfce(const Tfce&) = delete;
  Tfce& operator=(const Tfce&) = delete;
  ~Tfce();

  /// With the sign of the map; zero for NaN and for a sign that is not asked for.
  std::vector<float> enhanced(std::span<const float> map);

  /// The largest magnitude in `enhanced(map)`, which is all that a null map has to give.
  float largest(std::span<const float> map);

 private:
  class Flood;
  std::unique_ptr<Flood> flood_;
};

}  // namespace semcortex::brain
