#include "semcortex/io/wordnet.hpp"

#include <gmock/gmock.h>

namespace semcortex::io {
namespace {

TEST(WordNet, HasThePublishedSynsetsNamesAndLinks) {
  const features::Hierarchy wordnet = read_wordnet(wordnet_folder());
  EXPECT_EQ(wordnet_version(wordnet_folder()), "3.0");
  EXPECT_EQ(wordnet.size(), 117659);
  for (const char* name : {"angry.s.02", "askance.r.01", "woman's_clothing.n.01", "talk.v.02"})
    EXPECT_EQ(wordnet.name(wordnet.at(name)), name);
  EXPECT_EQ(wordnet.name(wordnet.at("canis_familiaris.n.01")), "dog.n.01");
  EXPECT_EQ(wordnet.name(wordnet.at("angry.a.02")), "angry.s.02");
  EXPECT_THAT(wordnet.ancestors(wordnet.at("eiffel_tower.n.01")),
              testing::Contains(wordnet.at("tower.n.01")));
}

}  // namespace
}  // namespace semcortex::io
