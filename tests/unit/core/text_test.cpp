#include "semcortex/core/text.hpp"

#include <gtest/gtest.h>

namespace semcortex {

TEST(Text, NumbersMustFillTheText) {
  EXPECT_EQ(to_number("+1.5e2"), 150.0);
  EXPECT_FALSE(to_number("1.5x"));
  EXPECT_FALSE(to_number(""));
  EXPECT_EQ(to_integer("1e6"), 1000000);
  EXPECT_FALSE(to_integer("2.5"));
}

TEST(Text, TrimsNoBreakSpaces) { EXPECT_EQ(trimmed(" \u00a0a b\t\r"), "a b"); }

TEST(Text, SuggestsOnlyNearNames) {
  const std::vector<std::string> names{"shuffles", "seed", "study"};
  EXPECT_EQ(nearest_names("shufles", names), std::vector<std::string>{"shuffles"});
  EXPECT_TRUE(nearest_names("radius", names).empty());
}

TEST(Text, NumbersInNamesSortByValue) {
  EXPECT_TRUE(natural_less("w2", "w10"));
  EXPECT_FALSE(natural_less("w10", "w2"));
}

}  // namespace semcortex
