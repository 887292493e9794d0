#include <gtest/gtest.h>

#include <algorithm>

#include "semcortex/decoding/exact.hpp"
#include "semcortex/decoding/null.hpp"
#include "semcortex/decoding/tabu.hpp"
#include "semcortex/numeric/decompositions.hpp"
#include "semcortex/numeric/products.hpp"
#include "semcortex/stats/correlation.hpp"

namespace semcortex::decoding {
namespace {

Matrix random_similarities(Index size, Index features, Random& random) {
  Matrix points(size, features);
  for (double& value : values_of(points)) value = random.normal();
  points.rowwise().normalize();
  return numeric::gram_of_rows(points);
}

Matrix blocks_of(Index size, Index block) {
  return Matrix::NullaryExpr(size, size,
                             [&](Index i, Index j) { return i / block == j / block ? 0.0 : 1.0; });
}

Problem single(const Matrix& brain, const Matrix& model) {
  return make_problem(std::vector<Pairing>{{brain, model}});
}

Solution by_enumeration(const Problem& problem) {
  Solution best;
  Labelling labels = sequence(problem.size());
  do {
    best.merge({labels, problem.score(labels), 1});
  } while (std::next_permutation(labels.begin(), labels.end()));
  return best;
}

Solution by_branch_and_bound(const Problem& problem, double known_score) {
  ExactSearch search(problem);
  Solution best;
  for (Index branch = 0; branch < ExactSearch::branch_count(problem.size()); ++branch)
    best.merge(search.search(branch, known_score));
  return best;
}

Solution by_tabu(const Problem& problem, Index starts) {
  Solution best;
  for (Index start = 0; start < starts; ++start)
    best.merge(tabu_search(problem, default_tabu_steps(problem.size()), Random(1, "start", start)));
  return best;
}

TEST(Problem, ScoreIsTheWeightedMeanOfPearsonCorrelations) {
  Random random(1, "test");
  const Matrix shared = random_similarities(5, 4, random);
  const std::vector<Pairing> pairings{
      {random_similarities(5, 4, random), shared, 2},
      {random_similarities(5, 4, random), random_similarities(5, 4, random), 1},
      {random_similarities(5, 4, random), shared, 5}};
  const Labelling labels{3, 0, 4, 1, 2};
  double expected = 0;
  for (const Pairing& pairing : pairings) {
    std::vector<double> brain;
    std::vector<double> model;
    for (Index i = 0; i < 5; ++i)
      for (Index j = 0; j < i; ++j) {
        brain.push_back(pairing.brain(i, j));
        model.push_back(pairing.model(labels[i], labels[j]));
      }
    expected += pairing.weight / 8 * stats::pearson(brain, model);
  }
  const Problem problem = make_problem(pairings);
  EXPECT_EQ(problem.terms.size(), 2U);
  EXPECT_NEAR(problem.score(labels), expected, 1e-12);
}

TEST(ExactSearch, AgreesWithEnumerationOnScoreAndTies) {
  for (Index trial = 0; trial < 60; ++trial) {
    Random random(2, "test", trial);
    const Index size = 3 + trial % 5;
    std::vector<Pairing> pairings{
        {random_similarities(size, 3, random), random_similarities(size, 3, random)}};
    if (trial % 3 == 1) pairings.push_back({random_similarities(size, 9, random), blocks_of(size, 2), 0.5});
    if (trial % 3 == 2) pairings[0].model = blocks_of(size, 2);
    const Problem problem = make_problem(pairings);
    const Solution expected = by_enumeration(problem);
    for (const double known : {-1.0, expected.score}) {
      const Solution found = by_branch_and_bound(problem, known);
      ASSERT_NEAR(problem.score(found.labelling), expected.score, 1e-9) << trial;
      EXPECT_EQ(static_cast<double>(found.times_found) * twin_labellings(problem), expected.times_found)
          << trial;
    }
  }
}

TEST(ExactSearch, CountsTheTiesOfFourBlocksOfFourWithoutListingThem) {
  const Problem problem = single(blocks_of(16, 4), blocks_of(16, 4));
  EXPECT_EQ(by_branch_and_bound(problem, 1.0).times_found, 24);
  EXPECT_EQ(twin_labellings(problem), 24 * 24 * 24 * 24);
}

TEST(TabuSearch, ReachesTheProvenOptimumOfNoise) {
  for (Index trial = 0; trial < 5; ++trial) {
    Random random(3, "test", trial);
    const Problem problem = make_problem(
        std::vector<Pairing>{{random_similarities(11, 20, random), random_similarities(11, 20, random)},
                             {random_similarities(11, 20, random), random_similarities(11, 20, random)}});
    EXPECT_NEAR(by_tabu(problem, default_tabu_starts(11)).score, by_branch_and_bound(problem, 0).score, 1e-9);
  }
}

TEST(TabuSearch, IsNotStalledByTwins) {
  EXPECT_NEAR(by_tabu(single(blocks_of(40, 5), blocks_of(40, 5)), 1).score, 1.0, 1e-9);
}

TEST(TabuSearch, RecoversAPlantedLabelling) {
  Random random(4, "test");
  const Matrix model = random_similarities(35, 50, random);
  const Labelling truth = random.permutation(35);
  const Problem problem = single(model + 0.8 * random_similarities(35, 50, random), model);
  EXPECT_EQ(by_tabu(with_brain_order(problem, truth), 4).labelling, truth);
}

TEST(NullProblem, KeepsTheSpectrumButNotTheLabels) {
  Random random(5, "test");
  const Matrix model = random_similarities(30, 20, random);
  const Problem problem = single(model, model);
  const Problem null = null_problem(problem, random);
  const Vector before = numeric::symmetric_spectrum(problem.terms[0].brain).values;
  EXPECT_LT((numeric::symmetric_spectrum(null.terms[0].brain).values - before).norm(), 0.01 * before.norm());
  EXPECT_LT(by_tabu(null, 2).score, 0.65);
}

// A null that ignored the geometry would lose to nearly every one of these problems.
TEST(NullProblem, ScoresAsHighAsAnUnrelatedGeometryOfFewDimensions) {
  int wins = 0;
  for (Index trial = 0; trial < 200; ++trial) {
    Random random(6, "test", trial);
    const Problem problem = single(random_similarities(10, 4, random), random_similarities(10, 4, random));
    wins += by_tabu(problem, 2).score > by_tabu(null_problem(problem, random), 2).score ? 1 : 0;
  }
  EXPECT_NEAR(wins, 100, 22);
}

}  // namespace
}  // namespace semcortex::decoding
