#include <gtest/gtest.h>

#include "semcortex/stats/correlation.hpp"
#include "semcortex/stats/distributions.hpp"
#include "semcortex/stats/multiple_tests.hpp"

namespace semcortex::stats {

TEST(Correlation, SpearmanUsesMidRanks) {
  EXPECT_NEAR(spearman(std::vector{1., 2., 3., 4., 5., 6.}, std::vector{0., 0., 1., 1., 1., 1.}), .828079,
              1e-6);
}

TEST(Correlation, AConstantSeriesHasNone) {
  EXPECT_TRUE(std::isnan(pearson(std::vector{.1, .1, .1}, std::vector{1., 2., 4.})));
}

TEST(Distributions, MatchPrintedTables) {
  EXPECT_NEAR(normal_upper_tail(1.644854), 0.05, 1e-7);
  EXPECT_NEAR(normal_upper_quantile(0.001), 3.090232, 1e-6);
  EXPECT_NEAR(student_upper_tail(2.228139, 10), 0.025, 1e-7);
  EXPECT_NEAR(student_upper_quantile(0.05, 10), 1.812461, 1e-6);
}

TEST(MultipleTests, FdrIsMonotoneAndSkipsMissingTests) {
  const Vector q = fdr_q(std::vector{0.04, not_a_number, 0.01, 0.03, 0.5});
  EXPECT_NEAR(q[0], 0.04 * 4 / 3, 1e-12);
  EXPECT_TRUE(std::isnan(q[1]));
  EXPECT_NEAR(q[2], 0.04, 1e-12);
  EXPECT_NEAR(q[3], 0.04 * 4 / 3, 1e-12);
  EXPECT_NEAR(q[4], 0.5, 1e-12);
}

TEST(MultipleTests, TiesWithTheNullCount) {
  EXPECT_EQ(count_at_least(std::vector{2., 9.}, std::vector{3., 1., 2.}), (Vector{{2, 0}}));
}

}  // namespace semcortex::stats
