#include "semcortex/brain/graph.hpp"

#include <Eigen/LU>
#include <cmath>
#include <numeric>
#include <utility>

#include "semcortex/core/error.hpp"

namespace semcortex::brain {
namespace {

/// A breadth-first search whose memory serves one origin after another.
class Rings {
 public:
  explicit Rings(const VoxelGraph& graph)
      : graph_(&graph), reached_from_(graph.voxels(), -1), queue_(graph.voxels() + 1) {}

  void start(std::int32_t origin) {
    origin_ = reached_from_[origin] = queue_[0] = origin;
    first_ = 0;
    end_ = 1;
  }

  /// The voxels one step further away than the last ones.
  std::span<const std::int32_t> next() {
    const std::int32_t origin = origin_;
    Index end = end_;
    for (Index place = first_; place < end_; ++place)
      for (const std::int32_t neighbour : graph_->neighbours(queue_[place])) {
        queue_[end] = neighbour;  // Kept only if it is new: a branch here is mispredicted too often.
        end += reached_from_[neighbour] != origin ? 1 : 0;
        reached_from_[neighbour] = origin;
      }
    first_ = std::exchange(end_, end);
    return std::span(queue_).subspan(first_, end_ - first_);
  }

 private:
  const VoxelGraph* graph_;
  std::vector<std::int32_t> reached_from_;
  std::vector<std::int32_t> queue_;
  std::int32_t origin_ = 0;
  Index first_ = 0;
  Index end_ = 0;
};

/// One of each two opposite steps to a neighbour.
std::vector<Ijk> forward_steps(Index connectivity) {
  ensure(connectivity == 6 || connectivity == 18 || connectivity == 26, "a connectivity of 6, 18 or 26");
  const Index most_axes = connectivity == 6 ? 1 : connectivity == 18 ? 2 : 3;
  std::vector<Ijk> steps;
  for (Index place = 14; place < 27; ++place) {  // The places after the middle of a 3 x 3 x 3 cube.
    const Ijk step{place % 3 - 1, place / 3 % 3 - 1, place / 9 - 1};
    if (3 - std::ranges::count(step, 0) <= most_axes) steps.push_back(step);
  }
  return steps;
}

}  // namespace

std::vector<Edge> mesh_edges(const Mesh& mesh) {
  std::vector<Edge> edges;
  for (const auto& corners : mesh.triangles.rowwise())
    for (Index side = 0; side < 3; ++side) edges.push_back({corners[side], corners[(side + 1) % 3]});
  return edges;
}

std::vector<Index> voxel_numbers(const Mask& mask) {
  std::vector<Index> numbers(mask.grid.voxel_count(), no_voxel);
  for (Index voxel = 0; voxel < mask.size(); ++voxel) numbers[mask.offsets[voxel]] = voxel;
  return numbers;
}

std::vector<Edge> lattice_edges(const Mask& mask, Index connectivity) {
  const std::vector<Ijk> steps = forward_steps(connectivity);
  const std::vector<Index> numbers = voxel_numbers(mask);
  std::vector<Edge> edges;
  edges.reserve(mask.size() * steps.size());
  for (Index voxel = 0; voxel < mask.size(); ++voxel) {
    const Ijk at = mask.grid.ijk_of(mask.offsets[voxel]);
    for (const Ijk& step : steps) {
      const Ijk next{at[0] + step[0], at[1] + step[1], at[2] + step[2]};
      if (mask.grid.contains(next) && numbers[mask.grid.offset_of(next)] != no_voxel)
        edges.push_back({voxel, numbers[mask.grid.offset_of(next)]});
    }
  }
  return edges;
}

std::vector<Index> voxels_of_vertices(const Mesh& mesh, const Mask& mask) {
  const std::vector<Index> numbers = voxel_numbers(mask);
  const Eigen::Matrix4d to_indices = mask.grid.affine.inverse();
  std::vector<Index> voxels;
  for (const auto& vertex : mesh.vertices.rowwise()) {
    const Eigen::Vector4d at = to_indices * Eigen::Vector4d(vertex[0], vertex[1], vertex[2], 1);
    const Ijk nearest{std::llround(at[0]), std::llround(at[1]), std::llround(at[2])};
    voxels.push_back(mask.grid.contains(nearest) ? numbers[mask.grid.offset_of(nearest)] : no_voxel);
  }
  return voxels;
}

Mesh joined(std::span<const Mesh> meshes) {
  Mesh all;
  for (const Mesh& mesh : meshes) {
    const auto first = static_cast<std::int32_t>(all.vertex_count());
    all.vertices.conservativeResize(first + mesh.vertex_count(), 3);
    all.vertices.bottomRows(mesh.vertex_count()) = mesh.vertices;
    all.triangles.conservativeResize(all.triangles.rows() + mesh.triangles.rows(), 3);
    all.triangles.bottomRows(mesh.triangles.rows()) = mesh.triangles.array() + first;
  }
  return all;
}

VoxelGraph::VoxelGraph(Index voxels, std::span<const Edge> site_edges, std::span<const Index> voxel_of_site)
    : starts_(voxels + 1) {
  const auto for_each_link = [&](const auto& use) {
    for (const Edge& edge : site_edges) {
      const Index one = voxel_of_site[edge[0]];
      const Index other = voxel_of_site[edge[1]];
      if (one == other || one == no_voxel || other == no_voxel) continue;
      use(one, other);
      use(other, one);
    }
  };
  std::vector<Index> ends(voxels + 1);
  for_each_link([&](Index from, Index) { ++ends[from + 1]; });
  std::partial_sum(ends.begin(), ends.end(), ends.begin());
  neighbours_.resize(ends.back());
  for_each_link([&](Index from, Index to) { neighbours_[ends[from]++] = static_cast<std::int32_t>(to); });

  // Many edges may join the same two voxels.
  std::vector<Index> last_linked_from(voxels, no_voxel);
  Index kept = 0;
  for (Index voxel = 0, link = 0; voxel < voxels; starts_[++voxel] = kept)
    for (; link < ends[voxel]; ++link)
      if (std::exchange(last_linked_from[neighbours_[link]], voxel) != voxel)
        neighbours_[kept++] = neighbours_[link];
  neighbours_.resize(kept);
}

std::vector<std::int32_t> VoxelGraph::pairs(Block block, Index furthest,
                                            std::span<const std::uint8_t> counted) const {
  Rings rings(*this);
  std::vector<std::int32_t> stream;
  for (auto voxel = static_cast<std::int32_t>(block.first); voxel < block.end(); ++voxel) {
    rings.start(voxel);
    for (Index distance = 1; distance <= furthest; ++distance) {
      const std::size_t count_at = stream.size();
      stream.push_back(0);
      if (counted[voxel] == 0) continue;
      for (const std::int32_t other : rings.next())
        if (other > voxel && counted[other] != 0) stream.push_back(other);
      stream[count_at] = static_cast<std::int32_t>(stream.size() - count_at - 1);
    }
  }
  return stream;
}

}  // namespace semcortex::brain
