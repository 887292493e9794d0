#include <gmock/gmock.h>

#include "samples.hpp"
#include "semcortex/core/error.hpp"
#include "semcortex/encoding/design.hpp"
#include "semcortex/encoding/events.hpp"
#include "semcortex/encoding/prediction.hpp"
#include "semcortex/encoding/preprocessing.hpp"

namespace semcortex::encoding {
namespace {

using testing::ElementsAre;

std::vector<double> listed(const Matrix& matrix) { return {matrix.data(), matrix.data() + matrix.size()}; }

TEST(Delays, StayWithinTheirRun) {
  const Matrix features = Vector::LinSpaced(5, 1, 5);
  const Runs runs = runs_starting_at(std::vector<Index>{0, 3}, 5);
  EXPECT_THAT(listed(delayed(features, runs, 1)), ElementsAre(0, 1, 2, 0, 4));
  EXPECT_THAT(listed(delayed(features, runs, -2)), ElementsAre(3, 0, 0, 0, 0));
}

TEST(Delays, SpanFourToEightSeconds) {
  EXPECT_THAT(haemodynamic_delays(2.0045), ElementsAre(2, 3, 4));
  EXPECT_THAT(haemodynamic_delays(1), ElementsAre(4, 5, 6, 7, 8));
}

TEST(RunStarts, MustRiseFromZero) {
  for (const std::vector<Index>& starts : {std::vector<Index>{1, 5}, {0, 5, 5}, {0, 10}})
    EXPECT_THROW(runs_starting_at(starts, 10), InputError);
}

TEST(RunningMedian, EqualsSortingEachWindow) {
  const MatrixF raw = (3 * noise_f(23, 21, 1)).array().round();  // With many ties.
  MatrixF removed = raw;
  subtract_running_median(removed, 7);
  for (Index voxel = 0; voxel < 21; ++voxel)
    for (Index row = 0; row < 23; ++row) {
      std::vector<float> window;
      for (Index at = row - 3; at <= row + 3; ++at)
        window.push_back(raw(at < 0 ? -1 - at : std::min(at, 45 - at), voxel));
      std::ranges::sort(window);
      ASSERT_EQ(removed(row, voxel), raw(row, voxel) - window[3]);
    }
}

TEST(Cleaning, DropsOnlyTheVoxelsThatCannotBeScored) {
  MatrixF responses = noise_f(40, 4, 2).array() + 9000;
  responses(33, 0) = not_a_number_f;
  responses.col(2).tail(20).setConstant(1234.567F);
  clean(responses, {contiguous_folds(40, 2), 5});
  EXPECT_THAT(usable_voxels(responses), ElementsAre(1, 3));
  EXPECT_NEAR(responses.col(1).tail(20).sum(), 0, 1e-4);
  EXPECT_NEAR(responses.col(1).tail(20).squaredNorm(), 20, 1e-4);
}

TEST(NoiseCeiling, RecoversThePlantedSignalShare) {
  const Runs runs{{0, 0, 300}};
  MatrixF signal = noise_f(300, 400, 3);
  signal.rightCols(300).setZero();
  std::vector<MatrixF> repeats;
  for (Index repeat = 0; repeat < 4; ++repeat) {
    repeats.emplace_back(signal + 2 * noise_f(300, 400, 10 + repeat, 0.6));
    clean(repeats.back(), {runs});
  }
  const TestResponses test = average_repeats(repeats, runs);
  EXPECT_NEAR(test.ceiling.head(100).mean(), std::sqrt(1 / (1 + 4.0 / 4)), 0.02);
  EXPECT_GT(test.reliable_ceiling.head(100).array().isFinite().count(), 95);
  EXPECT_LT(test.reliable_ceiling.tail(300).array().isFinite().count(), 30);
}

TEST(BlockShuffles, HoldTheirLevelOnAutocorrelatedNoise) {
  const BlockShuffles shuffles(270, 399, 0);
  for (const double persistence : {0.3, 0.9}) {
    const VectorF p = shuffles.p_values(noise_f(270, 1500, 4, 0.9), noise_f(270, 1500, 5, persistence));
    EXPECT_NEAR(static_cast<double>((p.array() <= 0.05F).count()) / 1500, 0.05, 0.017) << persistence;
  }
}

TEST(BlockShuffles, FindAPredictionHoweverSmall) {
  const MatrixF signal = noise_f(100, 3, 6);
  EXPECT_FLOAT_EQ(BlockShuffles(100, 99, 0).p_values(1e-25F * signal, signal).maxCoeff(), 0.01F);
  EXPECT_NEAR(column_correlations(1e-25F * signal, signal).minCoeff(), 1, 1e-6);
}

TEST(Events, CoverPartsOfSamples) {
  const std::vector<Event> events{{"w10", 1, 4}, {"w2", 5, 0}, {"w2", -3, 4}};
  const std::vector<std::string> conditions = conditions_of(events);
  EXPECT_THAT(conditions, ElementsAre("w2", "w10"));
  EXPECT_THAT(listed(event_coverage(events, conditions, 3, 2.0)), ElementsAre(0.5, 0.5, 0, 1, 1, 0.5));
}

TEST(Events, ThatAlwaysCoincideAreRefused) {
  const std::vector<Event> events{{"a", 10, 5}, {"b", 10, 5}, {"c", 50, 5}};
  const std::vector<std::string> conditions = conditions_of(events);
  const Matrix regressors = haemodynamic_regressors(events, conditions, Vector::LinSpaced(50, 0, 98));
  EXPECT_THAT([&] { ConditionEstimator(regressors, conditions, drift_terms(50, 2, 128)); },
              testing::ThrowsMessage<InputError>(testing::StartsWith("a, b cannot")));
}

}  // namespace
}  // namespace semcortex::encoding
