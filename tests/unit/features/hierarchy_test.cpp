#include "semcortex/features/hierarchy.hpp"

#include <gmock/gmock.h>

#include "semcortex/core/error.hpp"

namespace semcortex::features {
namespace {

using testing::ElementsAre;

Hierarchy dogs() {
  const std::vector<std::string> names{"animal.n.01", "canine.n.02", "pet.n.01", "dog.n.01", "toy_dog.n.01"};
  return hierarchy_from(names, MatrixOf<Index>{{1, 0}, {2, 0}, {3, 1}, {3, 2}, {4, 3}});
}

TEST(Hierarchy, AnAncestorReachedTwiceOrThroughACycleCountsOnce) {
  Hierarchy hierarchy = dogs();
  EXPECT_THAT(hierarchy.ancestors(3), ElementsAre(0, 1, 2));
  hierarchy.link(0, 3);
  EXPECT_THAT(hierarchy.ancestors(3), ElementsAre(0, 1, 2));
}

TEST(Hierarchy, ASubsetLinksAcrossTheCategoriesLeftOut) {
  const Hierarchy part = dogs().subset(std::vector<Index>{4, 0, 3});
  EXPECT_THAT(part.names(), ElementsAre("toy_dog.n.01", "animal.n.01", "dog.n.01"));
  EXPECT_EQ(part.links(), (MatrixOf<Index>{{0, 2}, {2, 1}}));
}

TEST(Hierarchy, NamesAreAcceptedAsTypedAndMistakesGetSuggestions) {
  EXPECT_EQ(dogs().at(" Toy dog.n.1"), 4);
  for (const char* mistake : {"dog", "dgo.n.01"})
    EXPECT_THAT([&] { return dogs().at(mistake); },
                testing::ThrowsMessage<InputError>(testing::HasSubstr("nearest names: dog.n.01")));
}

}  // namespace
}  // namespace semcortex::features
