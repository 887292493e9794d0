#include "semcortex/brain/clusters.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <set>

#include "semcortex/brain/discs.hpp"
#include "semcortex/core/random.hpp"

namespace semcortex::brain {
namespace {

Mask whole_box(Ijk shape) {
  const Grid grid{shape};
  return {grid, sequence(grid.voxel_count())};
}

/// The voxels that a flood from `seed` reaches at a height, found from their places alone.
std::set<Index> flooded(const Mask& mask, Index most_axes, std::span<const float> map, Index seed,
                        float height) {
  const auto touch = [&](Index one, Index other) {
    const Ijk a = mask.grid.ijk_of(mask.offsets[one]);
    const Ijk b = mask.grid.ijk_of(mask.offsets[other]);
    const Index squared =
        (a[0] - b[0]) * (a[0] - b[0]) + (a[1] - b[1]) * (a[1] - b[1]) + (a[2] - b[2]) * (a[2] - b[2]);
    return squared <= most_axes;
  };
  std::set<Index> reached{seed};
  for (std::vector<Index> open{seed}; !open.empty();) {
    const Index from = open.back();
    open.pop_back();
    for (Index to = 0; to < mask.size(); ++to)
      if (std::copysign(1.0F, map[seed]) * map[to] >= height && touch(from, to) && reached.insert(to).second)
        open.push_back(to);
  }
  return reached;
}

}  // namespace

TEST(Clusters, HaveSizeMassAndPeakAndKeepSignsApart) {
  const Adjacency line(whole_box({9, 1, 1}), 6);
  const std::vector<float> map{9, 1, 2, 3, 3, -4, -2, NAN, -2};
  const Clusters found = ClusterFinder(line, Signs::both, 1).clusters(map);
  EXPECT_EQ(found.labels, (std::vector<std::int32_t>{2, -1, 0, 0, 0, 1, 1, -1, 3}));
  EXPECT_EQ(found.clusters[0].mass, 5);
  EXPECT_EQ(found.clusters[0].peak, 3);
  EXPECT_EQ(found.clusters[1].mass, 4);
  EXPECT_EQ(found.clusters[1].nodes, 2);
  ClusterFinder positive(line, Signs::positive, 1);
  EXPECT_EQ(positive.clusters(map).clusters.size(), 2);
  EXPECT_EQ(positive.largest(map).size, 3);
  EXPECT_EQ(positive.largest(map).mass, 8);
  EXPECT_EQ(positive.largest(std::vector<float>(9, 1)).size, 0);
}

TEST(Tfce, IsTheIntegralWorkedByHand) {
  const Adjacency line(whole_box({6, 1, 1}), 6);
  const std::vector<float> map{3, 1, 2, -3, NAN, 0};
  const std::vector<float> scores = Tfce(line, Signs::both).enhanced(map);
  const float shared = std::sqrt(3.0F) / 3;
  const std::vector<float> expected{shared + 26.0F / 3, shared, shared + 7.0F / 3, -9, 0, 0};
  for (Index node = 0; node < 6; ++node) EXPECT_FLOAT_EQ(scores[node], expected[node]);
  EXPECT_EQ(Tfce(line, Signs::positive).enhanced(map)[3], 0);
  EXPECT_FLOAT_EQ(Tfce(line, Signs::positive, 2).largest(map), 3 + 26.0F / 3);
  EXPECT_EQ(Tfce(line, Signs::both).largest(std::vector<float>(6, INFINITY)), INFINITY);
}

TEST(Tfce, OfAPlateauIsItsRootSizeTimesAThirdOfItsHeightCubed) {
  const Adjacency line({{{6, 1, 1}}, sequence(6)}, 6);
  EXPECT_FLOAT_EQ(Tfce(line, Signs::positive).largest(std::vector<float>{0, 2, 2, 2, 2, 0}), 16.0F / 3);
}

TEST(Tfce, AndClustersAgreeWithFloodingEachVoxelAtEachHeight) {
  Random random(1, "maps");
  for (const auto& [connectivity, most_axes] : {std::pair{6, 1}, {18, 2}, {26, 3}}) {
    Mask mask = whole_box({6, 5, 4});
    std::erase_if(mask.offsets, [&](Index) { return random.below(4) == 0; });
    const Adjacency adjacency(mask, connectivity);
    Tfce tfce(adjacency, Signs::both);
    ClusterFinder finder(adjacency, Signs::both, 2.5);
    for (Index trial = 0; trial < 4; ++trial) {
      std::vector<float> map(mask.size());
      for (float& value : map) value = static_cast<float>(random.below(15) - 6);
      const std::vector<float> scores = tfce.enhanced(map);
      const Clusters found = finder.clusters(map);
      for (Index voxel = 0; voxel < mask.size(); ++voxel) {
        double sum = 0;
        for (float height = 1; height <= std::abs(map[voxel]); ++height)
          sum += std::sqrt(flooded(mask, most_axes, map, voxel, height).size()) *
                 (std::pow(height, 3) - std::pow(height - 1, 3)) / 3;
        ASSERT_FLOAT_EQ(scores[voxel], std::copysign(sum, map[voxel]));
        ASSERT_EQ(found.labels[voxel] != no_cluster, std::abs(map[voxel]) >= 3);
        if (found.labels[voxel] == no_cluster) continue;
        ASSERT_EQ(found.clusters[found.labels[voxel]].size, flooded(mask, most_axes, map, voxel, 3).size());
      }
      EXPECT_EQ(tfce.largest(map), std::max(std::ranges::max(scores), -std::ranges::min(scores)));
    }
  }
}

TEST(Clusters, OnASurfaceAreMeasuredByArea) {
  const Mesh sheet = flat_sheet(4, 4, 2);
  const Adjacency all(sheet, sequence(16));
  EXPECT_FLOAT_EQ(ClusterFinder(all, Signs::both, 1).largest(std::vector<float>(16, 3)).mass, 2 * 36);
  EXPECT_FLOAT_EQ(Tfce(all, Signs::both, 1).largest(std::vector<float>(16, 3)), 9 * 36);
  const std::vector<float> ones(2, 1);
  const std::vector<Index> along_a_side{5, 10};
  const std::vector<Index> across_a_side{6, 9};
  EXPECT_FLOAT_EQ(ClusterFinder({sheet, along_a_side}, Signs::both, 0).largest(ones).size, 8);
  EXPECT_FLOAT_EQ(ClusterFinder({sheet, across_a_side}, Signs::both, 0).largest(ones).size, 4);
}

TEST(Discs, AreCirclesOnAnUnevenSheetHoweverItIsFolded) {
  Mesh flat = flat_sheet(21, 21, 1);
  Random random(1, "sheet");
  for (Index vertex = 0; vertex < flat.vertex_count(); ++vertex)
    flat.vertices(vertex, 1) += static_cast<float>(0.6 * random.uniform());
  Mesh folded = flat;  // Like a sulcus, whose banks are close in space.
  for (auto vertex : folded.vertices.rowwise()) {
    const float from_fold = vertex[0] - 10;
    vertex << from_fold * std::sin(0.1F), vertex[1], std::abs(from_fold) * std::cos(0.1F);
  }
  const Discs discs(folded, sequence(flat.vertex_count()), 6.5);
  for (Index centre = 0; centre < flat.vertex_count(); centre += 7) {
    const Members members = discs.around(centre);
    for (std::int32_t vertex = 0; vertex < flat.vertex_count(); ++vertex) {
      const float distance = (flat.vertices.row(vertex) - flat.vertices.row(centre)).norm();
      if (std::abs(distance - 6.5) < 0.05) continue;
      ASSERT_EQ(std::ranges::binary_search(members, vertex), distance < 6.5) << centre << ' ' << distance;
    }
  }
}

TEST(Discs, FollowGreatCirclesOnASphere) {
  Mesh patch = flat_sheet(41, 41, 1);
  for (auto vertex : patch.vertices.rowwise())
    vertex = 15 * Eigen::RowVector3f(vertex[0] - 20, vertex[1] - 20, 15).normalized();
  const Index centre = 19 * 41 + 22;
  const Members members = Discs(patch, sequence(patch.vertex_count()), 10).around(centre);
  for (std::int32_t vertex = 0; vertex < patch.vertex_count(); ++vertex) {
    if (vertex == centre) continue;
    const float arc = 15 * std::acos(patch.vertices.row(vertex).dot(patch.vertices.row(centre)) / 225);
    if (std::abs(arc - 10) < 0.05) continue;
    ASSERT_EQ(std::ranges::binary_search(members, vertex), arc < 10) << arc;
  }
}

TEST(Discs, IncludeTheirBoundaryAndHoldListedVerticesAlone) {
  const Mesh sheet = flat_sheet(13, 13, 0.7F);
  EXPECT_EQ(Discs(sheet, sequence(169), 3.5).around(84).size(), 81);  // Gauss's circle problem for radius 5.
  const std::vector<Index> listed{0, 2, 3, 168};
  EXPECT_EQ(Discs(sheet, listed, 1.4).around(1), (Members{0, 1, 2}));
  EXPECT_EQ(Discs(sheet, listed, 1.4).around(3), Members{3});
}

}  // namespace semcortex::brain
