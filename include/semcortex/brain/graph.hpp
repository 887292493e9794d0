#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "semcortex/brain/mask.hpp"
#include "semcortex/brain/mesh.hpp"

namespace semcortex::brain {

using Edge = std::array<Index, 2>;

/// Marks a vertex or a pixel that lies in no voxel.
inline constexpr Index no_voxel = -1;

std::vector<Edge> mesh_edges(const Mesh& mesh);

/// Between the mask's voxels that share a face (connectivity 6), an edge (18) or a corner (26).
std::vector<Edge> lattice_edges(const Mask& mask, Index connectivity = 6);

/// For each place of the grid, its number in the mask or `no_voxel`.
std::vector<Index> voxel_numbers(const Mask& mask);

/// The voxel of the mask that holds each vertex.
std::vector<Index> voxels_of_vertices(const Mesh& mesh, const Mask& mask);

/// The meshes as one, with their vertices in order.
Mesh joined(std::span<const Mesh> meshes);

/// Voxels, which are adjacent where an edge joins a site (a vertex, a pixel) of one to a site of the other.
class VoxelGraph {
 public:
  VoxelGraph(Index voxels, std::span<const Edge> site_edges, std::span<const Index> voxel_of_site);

  [[nodiscard]] Index voxels() const { return std::ssize(starts_) - 1; }
  [[nodiscard]] std::span<const std::int32_t> neighbours(Index voxel) const {
    return std::span(neighbours_).subspan(starts_[voxel], starts_[voxel + 1] - starts_[voxel]);
  }

  /// For each voxel of the block and each distance from 1 to `furthest`: a count, and then that many later
  /// voxels whose shortest path has that length. Paths may cross any voxel, but only `counted` ones pair up.
  [[nodiscard]] std::vector<std::int32_t> pairs(Block block, Index furthest,
                                                std::span<const std::uint8_t> counted) const;

 private:
  std::vector<Index> starts_;
  std::vector<std::int32_t> neighbours_;
};

}  // namespace semcortex::brain
