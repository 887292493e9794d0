#include "semcortex/drawing/forest.hpp"

#include <gmock/gmock.h>

#include <cmath>

#include "semcortex/core/random.hpp"

namespace semcortex::drawing {
namespace {

TEST(Forest, ASubtreeCountsItsRoot) {
  EXPECT_THAT(subtree_sizes({{2, 2, no_parent, 0, no_parent}, {}}), testing::ElementsAre(2, 1, 4, 1, 1));
}

TEST(Forest, NodesLieApartWithinTheFrameAndNearTheirParents) {
  for (const Index nodes : {1, 2, 40, 500}) {
    Random random(1, "forest", nodes);
    Forest forest{{}, std::vector<Index>(nodes)};
    for (Index node = 0; node < nodes; ++node)
      forest.parents.push_back(node % 50 == 0 ? no_parent : random.below(node));
    const std::vector<Point> places = lay_out(forest, 900, 600);
    const double spacing = std::sqrt(900 * 600 / static_cast<double>(nodes));
    const auto apart = [&](Index one, Index other) {
      return std::hypot(places[one].x - places[other].x, places[one].y - places[other].y) / spacing;
    };
    double links = 0;
    double closest = 1;
    for (Index node = 0; node < nodes; ++node) {
      EXPECT_TRUE(std::abs(places[node].x - 450) <= 450 && std::abs(places[node].y - 300) <= 300);
      links += forest.parents[node] == no_parent ? 0 : apart(node, forest.parents[node]);
      for (Index other = 0; other < node; ++other) closest = std::min(closest, apart(node, other));
    }
    EXPECT_GT(closest, 0.2) << nodes;
    EXPECT_LT(links / static_cast<double>(nodes), 2) << nodes;
  }
}

}  // namespace
}  // namespace semcortex::drawing
