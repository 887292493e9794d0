#include "semcortex/stats/classical_tests.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "semcortex/stats/matches.hpp"

namespace semcortex::stats {
namespace {

// Darwin's maize heights. Expected values in this file are SciPy's, or counted.
constexpr std::array<double, 15> maize{6, 8, 14, 16, 23, 24, 28, 29, 41, -48, 49, 56, 60, -67, 75};

TEST(ClassicalTests, SteigerMatchesWorkedExamples) {
  EXPECT_NEAR(steiger_t2(0.4, 0.5, 0.1, 103).statistic, -0.891280, 1e-6);
  EXPECT_NEAR(steiger_t2(0.3, 0.4, 0.5, 100).statistic, -1.076736, 1e-6);
  EXPECT_NEAR(steiger_t2(0.3, 0.4, 0.5, 100).p, 0.284269, 1e-6);
  EXPECT_TRUE(std::isnan(steiger_t2(0.3, 0.4, 0.5, 3).p));
}

TEST(ClassicalTests, OneSampleT) {
  EXPECT_NEAR(one_sample_t(maize, Tail::both).statistic, 2.147987461, 1e-8);
  EXPECT_NEAR(one_sample_t(maize, Tail::both).p, 0.049702944, 1e-8);
  EXPECT_NEAR(one_sample_t(maize, Tail::upper).p, 0.049702944 / 2, 1e-8);
  EXPECT_TRUE(std::isnan(one_sample_t(std::array{1.0}, Tail::both).p));
}

TEST(ClassicalTests, WilcoxonIsExactWithTiesAndZerosAndNormalWhenLong) {
  EXPECT_EQ(wilcoxon_signed_rank(maize).statistic, 24);
  EXPECT_DOUBLE_EQ(wilcoxon_signed_rank(maize).p, 0.041259765625);
  EXPECT_DOUBLE_EQ(wilcoxon_signed_rank(std::vector<double>{1, 1, -1, 2, 0, 3, 3, -4, 5}).p, 0.21875);
  std::vector<double> many;
  for (int i = 1; i <= 600; ++i) many.push_back(std::sin(i) + 0.05);
  EXPECT_NEAR(wilcoxon_signed_rank(many).p, 0.015611405, 1e-8);
}

TEST(ClassicalTests, SpearmanTest) {
  const std::vector<double> rising{1, 2, 3, 4, 5};
  EXPECT_NEAR(spearman_test(rising, std::vector<double>{5, 6, 7, 8, 7}).p, 0.088587005, 1e-8);
  EXPECT_LT(spearman_test(rising, rising).p, 1e-12);
}

TEST(Matches, FixedPointsOfTenItems) {
  const std::vector<double> orders{291394, 68914, 13264, 2176, 286, 46, 1, 1};
  for (Index right = 3; right <= 10; ++right)
    EXPECT_NEAR(chance_of_matches(std::vector<Index>(10, 1), right) * 3628800, orders[right - 3], 1e-6);
  EXPECT_NEAR(std::log(chance_of_matches(std::vector<Index>(51, 1), 51)), -std::lgamma(52), 1e-9);
}

TEST(Matches, ClassesAgreeWithEnumeration) {
  std::vector<Index> order = sequence(7);
  const std::vector<Index> classes{0, 0, 0, 1, 1, 2, 3};
  std::vector<double> at_least(8);
  do {
    Index matches = 0;
    for (Index item = 0; item < 7; ++item) matches += classes[item] == classes[order[item]] ? 1 : 0;
    for (Index least = 0; least <= matches; ++least) ++at_least[least];
  } while (std::next_permutation(order.begin(), order.end()));
  for (Index least = 0; least <= 7; ++least)
    EXPECT_NEAR(chance_of_matches(std::vector<Index>{3, 2, 1, 1}, least), at_least[least] / 5040, 1e-14);
}

}  // namespace
}  // namespace semcortex::stats
