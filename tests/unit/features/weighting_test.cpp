#include "semcortex/features/weighting.hpp"

#include <gtest/gtest.h>

#include "semcortex/core/random.hpp"

namespace semcortex::features {
namespace {

TEST(Weighting, MatchesAHandCalculationAndLeavesUnusedColumnsAtZero) {
  // The total is 16, the rows sum to 4 and 12, and so do the columns.
  const Matrix counts{{3, 1, 0}, {1, 11, 0}};
  const Matrix ppmi{{std::log2(3.0), 0, 0}, {0, std::log2(11.0 / 9), 0}};
  EXPECT_TRUE(weighted(counts, Weighting::ppmi).isApprox(ppmi));
  EXPECT_TRUE(weighted(counts, Weighting::lmi).isApprox(counts.cwiseProduct(ppmi)));
  EXPECT_EQ(weighted(counts, Weighting::none), counts);
}

TEST(Reduction, ReturnsUTimesSWithTheLargestEntryPositive) {
  // The columns are orthogonal, with lengths 5 and 10.
  const Reduction both = reduced(Matrix{{-4, 6, 0}, {-3, -8, 0}}, 50);
  EXPECT_TRUE(both.vectors.isApprox(Matrix{{-6, 4}, {8, 3}}));
  EXPECT_NEAR(both.singular_values[0], 10, 1e-12);
  EXPECT_NEAR(reduced(Matrix{{-4, 6}, {-3, -8}, {0, 0}}, 1).share_kept, 0.8, 1e-12);
}

TEST(Reduction, KeepsTheCosinesOfRowsOfVeryDifferentLengths) {
  Random random(1, "table");
  Matrix table = Matrix::NullaryExpr(10, 300, [&] { return random.uniform(); });
  for (Index row = 0; row < table.rows(); ++row) table.row(row) *= std::pow(10.0, row);
  const Matrix before = table.rowwise().normalized();
  const Matrix after = reduced(table, 10).vectors.rowwise().normalized();
  EXPECT_TRUE(after.lazyProduct(after.transpose()).isApprox(before.lazyProduct(before.transpose()), 1e-10));
}

}  // namespace
}  // namespace semcortex::features
