#include "semcortex/core/random.hpp"

#include <gtest/gtest.h>

#include <map>

namespace semcortex {

TEST(Random, EachPartOfTheKeyChangesTheStream) {
  const std::uint64_t first = Random(1, "a", 0).bits();
  EXPECT_EQ(Random(1, "a", 0).bits(), first);
  EXPECT_NE(Random(2, "a", 0).bits(), first);
  EXPECT_NE(Random(1, "b", 0).bits(), first);
  EXPECT_NE(Random(1, "a", 1).bits(), first);
}

TEST(Random, AllOrdersOfFourAreEquallyLikely) {
  std::map<std::vector<Index>, int> seen;
  for (Index item = 0; item < 24000; ++item) ++seen[Random(7, "orders", item).permutation(4)];
  ASSERT_EQ(seen.size(), 24);
  double chi_square = 0;
  for (const auto& [order, count] : seen) chi_square += (count - 1000.0) * (count - 1000.0) / 1000;
  EXPECT_LT(chi_square, 49.7);  // The 0.999 quantile for 23 degrees of freedom.
}

TEST(Random, NormalDrawsHaveTheNormalTail) {
  Random random(3, "normal");
  int beyond = 0;
  for (int draw = 0; draw < 100000; ++draw) beyond += random.normal() > 1.959964 ? 1 : 0;
  EXPECT_NEAR(beyond, 2500, 170);
}

}  // namespace semcortex
