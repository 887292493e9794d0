#include "semcortex/brain/clusters.hpp"

#include <Eigen/Geometry>
#include <algorithm>
#include <cmath>

#include "semcortex/core/error.hpp"

namespace semcortex::brain {
namespace {

/// Each vertex has a third of each of its triangles.
std::vector<double> vertex_areas(const Mesh& mesh) {
  std::vector<double> areas(mesh.vertex_count());
  for (const auto& corners : mesh.triangles.rowwise()) {
    const auto side = [&](Index to) -> Eigen::Vector3d {
      return (mesh.vertices.row(corners[to]) - mesh.vertices.row(corners[0])).cast<double>();
    };
    const double area = side(1).cross(side(2)).norm() / 2;
    for (const std::int32_t corner : corners) areas[corner] += area / 3;
  }
  return areas;
}

}  // namespace

Adjacency::Adjacency(const Mask& mask, Index connectivity) : weights_(mask.size(), 1.0) {
  list_neighbours({mask.size(), lattice_edges(mask, connectivity), sequence(mask.size())}, connectivity);
}

Adjacency::Adjacency(const Mesh& mesh, std::span<const Index> vertices) {
  constexpr Index usual_neighbours = 6;
  const std::vector<double> areas = vertex_areas(mesh);
  std::vector<Index> node_of_vertex(mesh.vertex_count(), no_voxel);
  for (const Index vertex : vertices) {
    node_of_vertex[vertex] = nodes();
    weights_.push_back(areas[vertex]);
  }
  list_neighbours({nodes(), mesh_edges(mesh), node_of_vertex}, usual_neighbours);
}

void Adjacency::list_neighbours(const VoxelGraph& graph, Index least) {
  for (std::int32_t node = 0; node < graph.voxels(); ++node) {
    const std::span<const std::int32_t> list = graph.neighbours(node);
    neighbours_.append_range(list);
    neighbours_.resize(starts_.back() + std::max(least, std::ssize(list)), node);
    starts_.push_back(static_cast<std::uint32_t>(neighbours_.size()));
  }
}

ClusterFinder::ClusterFinder(const Adjacency& adjacency, Signs signs, float threshold)
    : adjacency_(&adjacency), signs_(signs), threshold_(threshold), queue_(adjacency.nodes()) {
  ensure(threshold >= 0, "a cluster threshold that is not negative");
}

Clusters ClusterFinder::clusters(std::span<const float> map) {
  label(map);
  std::vector<Index> order = sequence(std::ssize(found_.clusters));
  std::ranges::stable_sort(order, std::greater(), [&](Index place) { return found_.clusters[place].size; });
  Clusters sorted{{}, found_.labels};
  std::vector<std::int32_t> new_label(order.size());
  for (const Index place : order) {
    new_label[place] = static_cast<std::int32_t>(sorted.clusters.size());
    sorted.clusters.push_back(found_.clusters[place]);
  }
  for (std::int32_t& cluster : sorted.labels)
    if (cluster != no_cluster) cluster = new_label[cluster];
  return sorted;
}

LargestCluster ClusterFinder::largest(std::span<const float> map) {
  label(map);
  LargestCluster most;
  for (const Cluster& cluster : found_.clusters)
    most = {std::max(most.size, cluster.size), std::max(most.mass, cluster.mass)};
  return most;
}

void ClusterFinder::label(std::span<const float> map) {
  ensure(std::ssize(map) == adjacency_->nodes(), "a value for each node");
  found_.clusters.clear();
  found_.labels.assign(map.size(), no_cluster);
  for (std::int32_t node = 0; node < std::ssize(map); ++node) {
    const float height = signs_ == Signs::both ? std::abs(map[node]) : map[node];
    if (height > threshold_ && found_.labels[node] == no_cluster) found_.clusters.push_back(grow(map, node));
  }
}

Cluster ClusterFinder::grow(std::span<const float> map, std::int32_t seed) {
  const float sign = std::copysign(1.0F, map[seed]);
  const auto cluster = static_cast<std::int32_t>(found_.clusters.size());
  double size = 0;
  double mass = 0;
  Index peak = seed;
  Index end = 1;
  queue_[0] = seed;
  found_.labels[seed] = cluster;
  for (Index place = 0; place < end; ++place) {
    const std::int32_t node = queue_[place];
    const float height = sign * map[node];
    size += adjacency_->weight(node);
    mass += adjacency_->weight(node) * (static_cast<double>(height) - threshold_);
    if (height > sign * map[peak] || (height == sign * map[peak] && node < peak)) peak = node;
    for (const std::int32_t other : adjacency_->neighbours(node))
      if (sign * map[other] > threshold_ && found_.labels[other] == no_cluster) {
        found_.labels[other] = cluster;
        queue_[end++] = other;
      }
  }
  return {static_cast<float>(size), static_cast<float>(mass), end, peak};
}

}  // namespace semcortex::brain
