#include "semcortex/features/indicators.hpp"

#include <gtest/gtest.h>

namespace semcortex::features {
namespace {

TEST(Indicators, AnAncestorOfOverlappingLabelsCountsTheirTimeOnce) {
  const Hierarchy hierarchy = hierarchy_from(std::vector<std::string>{"wolf", "dog", "canine", "unused"},
                                             MatrixOf<Index>{{0, 2}, {1, 2}});
  const std::vector<TimedLabel> labels{{1, 3, 0}, {2, 3, 0}, {2.5, 3.5, 1}, {-4, 0.5, 1}, {5, 99, 1}};
  const std::vector<TimedLabel> all = with_ancestors(labels, hierarchy);
  const std::vector<Index> categories = categories_used(all, hierarchy);
  EXPECT_EQ(categories, (std::vector<Index>{2, 1, 0}));
  EXPECT_EQ(indicators(all, categories, 3, 2.0),
            (Matrix{{0.75, 0.25, 0.5}, {0.75, 0.5, 0.5}, {0.5, 0.5, 0}}));
}

TEST(Indicators, RoundingLeavesNoSliverInTheNextSample) {
  const std::vector<TimedLabel> labels{{0.1, 0.1 + 0.2, 0}};
  EXPECT_EQ(samples_spanned(labels[0].end, 0.1), 3);
  EXPECT_EQ(indicators(labels, std::vector<Index>{0}, 4, 0.1), (Matrix{{0}, {1}, {1}, {0}}));
}

}  // namespace
}  // namespace semcortex::features
