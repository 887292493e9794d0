#include <gmock/gmock.h>

#include <cmath>

#include "semcortex/rsa/classes.hpp"
#include "semcortex/rsa/hypotheses.hpp"
#include "semcortex/rsa/region_rdms.hpp"
#include "semcortex/rsa/stable_voxels.hpp"
#include "semcortex/rsa/stacked_results.hpp"

namespace semcortex::rsa {
namespace {

using testing::ElementsAre;

TEST(Stability, RanksByMeanCorrelationAndTiesByPlace) {
  const MatrixF responses{{1, 2, 3, 3, 2, 1, 1, 2, 3},  // -1, 1, -1
                          {1, 2, 3, 5, 5, 5, 1, 2, 3},  // 0, 1, 0
                          {1, 2, 3, 2, 4, 6, 1, 2, 3},  // 1, 1, 1
                          {1, 2, 3, 2, 4, 6, 1, 2, 3}};
  const Stability stability({responses.data(), 3, 3}, sequence<std::int32_t>(4));
  EXPECT_THAT(stability.ranking(), ElementsAre(2, 3, 1, 0));
  EXPECT_THAT(stability.ranking(std::array<Index, 1>{1}), ElementsAre(0, 1, 2, 3));
}

TEST(RegionRdms, ChoosingStableVoxelsOfNoiseDoesNotBiasCrossnobis) {
  Random random(1, "test");
  MatrixF noise(2000, 4 * 12);
  for (float& value : values_of(noise)) value = static_cast<float>(random.normal());
  // Choosing on all four runs would give about 0.6.
  EXPECT_NEAR(region_rdms(noise, 12, {Distance::crossnobis, Noise::none, {50}, {}}).items.mean(), 0, 0.08);
}

TEST(RegionRdms, ScaledCopiesOfOnePatternAreUndefined) {
  Random random(2, "test");
  MatrixF copies(40, 30);
  for (auto voxel : copies.rowwise())
    voxel = VectorF::LinSpaced(30, 1, 4).array() * static_cast<float>(random.normal()) + 3;
  EXPECT_TRUE(region_rdms(copies, 30, {}).items.array().isNaN().all());
}

TEST(Classes, AnRdmIsAveragedBetweenClassesWithoutTheUnclassed) {
  const std::vector<double> rdm{1, 2, 99, 4, 6, 99, 8, 99, 10, 99};
  EXPECT_THAT(class_rdm(rdm, std::vector<Index>{0, 0, 1, -1, 2}), ElementsAre(4, 6, 10));
}

TEST(Inference, TenPositiveSubjectsGiveTwoOfAllFlips) {
  const Matrix effects = Vector::LinSpaced(10, 0.1, 1).transpose();
  EXPECT_DOUBLE_EQ(sign_flip_p(effects, SignFlips(10, 10'000, 1))[0], 2.0 / 1024);
}

TEST(Level, ShufflesThatTieAreCountedByEveryComparison) {
  const Vector blocks{{0.1, 0.7, 0.7, 0.7, 0.7, 0.1}};
  const Shuffles shuffles(4, 100, 1);
  for (int how = 0; how <= static_cast<int>(Comparison::whitened_cosine); ++how) {
    Level level({{blocks.data(), 1, 6}, {blocks}, false, {false}}, static_cast<Comparison>(how),
                list_questions(1, false, false));
    std::vector<std::int64_t> at_least(2);
    level.tally({0, {0, 0, 1}, {0, 0, 10}}, shuffles, at_least);
    level.tally({0, {0, 0, 1}, {1, 10, 14}}, shuffles, at_least);
    EXPECT_THAT(at_least, ElementsAre(8, 8)) << how;
  }
}

CellResult cell_with(double p_first, double p_second, double difference, double p) {
  CellResult cell;
  for (const double fit : {p_first, p_second}) {
    cell.associations.emplace_back().rho = Vector::Zero(2);
    cell.associations.back().p = Vector::Constant(2, fit);
  }
  cell.contrasts.push_back({0, 1, difference, {}, {}, p, not_a_number, not_a_number, {}});
  return cell;
}

TEST(Hypotheses, VoidTestsCountInTheFalseDiscoveryRate) {
  const std::vector<CellResult> cells{cell_with(0.01, 0.5, 0.2, 0.03), cell_with(0.5, 0.5, 0.2, 0.001)};
  const auto verdicts =
      judge(std::array{Hypothesis{0, 0, 1}}, cells, list_questions(2, false, false), 2, 0.05);
  EXPECT_DOUBLE_EQ(verdicts[0].q, 0.06);
  EXPECT_TRUE(std::isnan(verdicts[1].q));
}

TEST(Classes, AreShuffledAmongThoseOfLikeSize) {
  std::vector<Index> class_of{-1};
  for (const auto& [owner, size] : {std::pair{0, 3}, {1, 8}, {2, 4}, {3, 6}, {4, 2}})
    class_of.insert(class_of.end(), size, owner);
  EXPECT_THAT(blocks_of_like_size(class_of), ElementsAre(2, 1, 2, 1, 4));
}

TEST(Hemispheres, DifferWhenEverySubjectLeansOneWay) {
  std::vector<CellResult> cells(4);
  const std::array<Vector, 4> rho{Vector{{0.3, 0.2, 0.4, 0.1, 0}}, Vector{{0.1, 0.1, 0.1, 0, 0}},
                                  Vector::Constant(5, not_a_number), Vector::Zero(5)};
  for (std::size_t region = 0; region < 4; ++region)
    cells[region].associations.emplace_back().rho = rho[region];
  EXPECT_EQ(hemisphere_p(cells, {{0, 2}, {1, 3}}, 1, 0, 1, {4, 100, 0}), 2.0 / 16);
  cells[0].associations[0].rho[3] = -0.05;
  EXPECT_EQ(hemisphere_p(cells, {{0, 2}, {1, 3}}, 1, 0, 1, {4, 100, 0}), 4.0 / 16);
}

TEST(Hypotheses, EachOutcomeWithAndWithoutFdr) {
  const std::vector<CellResult> cells{cell_with(0.01, 0.5, 0.2, 0.001), cell_with(0.5, 0.01, -0.2, 0.001),
                                      cell_with(0.5, 0.5, 0.2, 0.001), cell_with(0.01, 0.01, 0.1, 0.045),
                                      cell_with(0.01, 0.01, 0.0, 0.9)};
  const auto outcomes = [&](Hypothesis claim, Outcome Verdict::* which) {
    std::vector<Outcome> found;
    for (const Verdict& verdict : judge(std::array{claim}, cells, list_questions(2, false, false), 5, 0.05))
      found.push_back(verdict.*which);
    return found;
  };
  using enum Outcome;
  EXPECT_THAT(outcomes({0, 0, 1}, &Verdict::uncorrected),
              ElementsAre(supported, contradicted, empty, supported, undecided));
  EXPECT_THAT(outcomes({0, 0, 1}, &Verdict::outcome),
              ElementsAre(supported, contradicted, empty, undecided, undecided));
  EXPECT_THAT(outcomes({0, 1, 0}, &Verdict::outcome),
              ElementsAre(contradicted, supported, empty, undecided, undecided));
  EXPECT_THAT(outcomes({0, 0, 1, true}, &Verdict::outcome),
              ElementsAre(contradicted, contradicted, empty, supported, supported));
}

TEST(Hemispheres, ArePairedByName) {
  const Hemispheres sides = pair_hemispheres(
      {"RVTC", "LVTC", "LOC", "Angular_L", "Angular_R", "lh.v1", "rh.v1", "Left IFG", "Right IFG"});
  EXPECT_THAT(sides.left, ElementsAre(1, 3, 5, 7));
  EXPECT_THAT(sides.right, ElementsAre(0, 4, 6, 8));
}

}  // namespace
}  // namespace semcortex::rsa
