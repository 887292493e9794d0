#include <gmock/gmock.h>

#include "semcortex/numeric/products.hpp"
#include "semcortex/semantic/categories.hpp"
#include "semcortex/semantic/components.hpp"
#include "semcortex/semantic/identification.hpp"
#include "semcortex/semantic/significance.hpp"
#include "semcortex/semantic/smoothness.hpp"

namespace semcortex::semantic {
namespace {

using testing::ElementsAre;

MatrixF normal_matrix(Index rows, Index columns, Index item) {
  Random random(1, "test", item);
  MatrixF values(rows, columns);
  for (float& value : values_of(values)) value = static_cast<float>(random.normal());
  return values;
}

TEST(StableMatches, TheCloserComponentKeepsAContestedPartner) {
  const MatrixF components{{0.7F, 0.6F, 0.1F}, {-0.9F, 0.1F, 0.3F}};
  EXPECT_THAT(stable_matches(components, MatrixF(MatrixF::Identity(3, 3))), ElementsAre(1, 0));
}

TEST(ResampledComponents, AgreeWithAFullPcaOfEachResample) {
  MatrixF weights = normal_matrix(600, 200, 0);
  for (Index axis = 0; axis < 3; ++axis) weights.col(axis) *= static_cast<float>(6 - axis);
  const MatrixF scatter = scatter_of(weights, VectorF::Ones(600));
  const auto whole =
      principal_components(covariance_of(std::array{Scatter{600, {scatter.data(), 201, 200}}}), 200);
  const MatrixF basis = whole.vectors.cast<float>();
  const MatrixF head = numeric::product(weights, basis.topRows(64), {.transpose_b = true});
  const ResampledComponents quick{
      {weights.data(), 600, 200}, basis, whole.values.cast<float>(), {head.data(), 600, 64}};
  const VectorF counts = resample_counts(600, Random(1, "resample"));
  const MatrixF exact = components_of(weights, counts, 3);
  const MatrixF found = quick.of(MatrixF(counts.transpose()), 3);
  for (Index axis = 0; axis < 3; ++axis)
    EXPECT_LT(1 - std::abs(found.row(axis).dot(exact.row(axis))),
              0.02 * (1 - std::abs(basis.row(axis).dot(exact.row(axis)))));
}

TEST(Windows, ChanceAllowsForTheEndsOfRuns) {
  EXPECT_DOUBLE_EQ(Windows({{0, 0, 270}}, 9, 1).chance(), (3.0 * 262 - 2) / (262 * 262));
  const Windows two({{0, 0, 4}, {1, 4, 4}}, 3, 1);
  EXPECT_THAT(two.starts(), ElementsAre(0, 1, 4, 5));
  EXPECT_DOUBLE_EQ(two.chance(), 0.5);
}

TEST(Windows, AModelThatCannotChooseScoresChance) {
  const Windows windows({{0, 0, 30}}, 9, 1);
  EXPECT_NEAR(windows.accuracy(windows.summed(Matrix::Ones(30, 30))), windows.chance(), 1e-12);
}

TEST(Categories, AResponseAddsAncestorsOnlyIfTheLabelsDid) {
  const std::vector<std::string> all{"animal", "canine", "wolf"};
  const auto tree = features::hierarchy_from(all, MatrixOf<Index>{{1, 0}, {2, 1}});
  const std::vector<std::string> names{"wolf", "motion", "animal"};
  const MatrixF weights{{1, 10, 100}};
  const Categories entailed(tree, names, Matrix{{1, 0, 1}, {0, 1, 1}});
  EXPECT_EQ(entailed.responses(weights), (MatrixF{{101, 10, 100}}));
  EXPECT_EQ(Categories(tree, names, Matrix{{1, 0, 0}, {0, 1, 1}}).responses(weights), weights);
  EXPECT_EQ(entailed.dimension(std::vector<Rule>{{0, 2}, {1, 5}}), Eigen::Vector3d(5, 0, 2));
}

TEST(RandomSpaces, AreOrthonormalOverTheFeatures) {
  for (const Index features : {7, 300}) {
    MatrixF axes(features, 4 * spaces_at_once);
    RandomSpaces(features, 4, Random(1, "spaces")).project(ShortWeights::Identity(features, features), axes);
    const MatrixF space = axes(Eigen::all, Eigen::seqN(5, 4, spaces_at_once));
    EXPECT_TRUE(numeric::product(space, space, {.transpose_a = true}).isIdentity(1e-4F));
  }
}

TEST(Verdict, StopsAtTheFirstComponentThatNoiseCouldGive) {
  MatrixF resampled = MatrixF::Zero(1000, source_count * 3);
  resampled.middleCols(group * 3, 3).setOnes();
  const VectorF p_shift{{0.005F, 0.5F, 0.005F}};
  const std::array tests{test_components(group, resampled, p_shift, false)};
  EXPECT_EQ(leading_passing(tests, &ComponentTest::beats_stimulus), 3);
  EXPECT_EQ(leading_passing(tests, &ComponentTest::significant), 1);
  EXPECT_FALSE(tests[0][2].significant);
}

}  // namespace
}  // namespace semcortex::semantic
