#include "semcortex/features/similarity.hpp"

#include <gtest/gtest.h>

#include "semcortex/stats/correlation.hpp"

namespace semcortex::features {
namespace {

TEST(Combining, TheCorrelationIsTheWeightedMeanOfTheModelsWhateverTheirScales) {
  // The two items correlate at 0.5 in the first model and -1 in the second.
  const std::vector models{unit_rows(Matrix{{1, 2, 3}, {100, 300, 200}}, Similarity::correlation),
                           unit_rows(Matrix{{0, 1e-3}, {5, 4}}, Similarity::correlation)};
  const Matrix both = combined(models, std::vector{3.0, 1.0});
  EXPECT_NEAR(stats::pearson(row_of(both, 0), row_of(both, 1)), 0.75 * 0.5 - 0.25, 1e-12);
}

TEST(Scoring, PairsWithAnEmptyVectorAreLeftOut) {
  const Matrix units = unit_rows(Matrix{{1, 0}, {4, 3}, {0, 2}, {0, 0}}, Similarity::cosine);
  const std::vector<RatedPair> pairs{{0, 1, 5}, {1, 2, 9}, {0, 2, 1}, {0, 3, 7}};
  // The cosines 0.8, 0.6, 0 rank 3, 2, 1 against the ratings' 2, 3, 1.
  const Agreement agreement = agreement_with(pairs, similarities_of(units, pairs));
  EXPECT_EQ(agreement.pairs, 3);
  EXPECT_NEAR(agreement.spearman, 0.5, 1e-12);
}

}  // namespace
}  // namespace semcortex::features
