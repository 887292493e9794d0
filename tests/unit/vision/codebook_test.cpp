#include <gmock/gmock.h>
#include <hwy/targets.h>

#include "semcortex/core/error.hpp"
#include "semcortex/vision/kmeans.hpp"
#include "semcortex/vision/mixture.hpp"
#include "unit/vision/pictures.hpp"

namespace semcortex::vision {
namespace {

std::pair<int, Word> brute_force(const Descriptor& descriptor, const Codebook& codebook) {
  std::pair best{std::numeric_limits<int>::max(), no_word};
  const std::uint8_t* left = descriptor.data();
  for (Word word = 0; word < std::ssize(codebook); ++word) {
    const std::uint8_t* right = codebook[word].data();
    int distance = 0;
    for (int at = 0; at < descriptor_length; ++at)
      distance += (left[at] - right[at]) * (left[at] - right[at]);
    best = std::min(best, {distance, word});
  }
  return best;
}

/// With every instruction set that this CPU has, and with and without poor guesses.
void expect_exact(const Codebook& codebook, Descriptors descriptors) {
  std::vector<std::pair<int, Word>> expected;
  for (const Descriptor& descriptor : descriptors) expected.push_back(brute_force(descriptor, codebook));
  const NearestWords nearest(codebook);
  const std::vector<Word> last_word(descriptors.size(), static_cast<Word>(codebook.size() - 1));
  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    for (const auto guesses : {std::span<const Word>(), std::span(last_word)}) {
      std::vector<std::pair<int, Word>> found;
      for (const Match match : nearest.find(descriptors, guesses))
        found.emplace_back(match.squared_distance, match.word);
      EXPECT_EQ(found, expected) << hwy::TargetName(target) << ", " << codebook.size() << " codewords";
    }
  }
  hwy::SetSupportedTargetsForTest(0);
}

std::vector<Descriptor> drawn(Index count, std::uint64_t seed,
                              const std::function<int(Random&, Index)>& value) {
  Random random(seed, "descriptors");
  std::vector<Descriptor> descriptors(count);
  for (Descriptor& descriptor : descriptors)
    for (Index at = 0; at < descriptor_length; ++at) descriptor[at] = value(random, at);
  return descriptors;
}

TEST(NearestWords, EqualBruteForceOnSiftAtAnyCodebookSize) {
  const Codebook all = all_patches(collage({220, 220}, 1)).descriptors;
  const auto descriptors = all_patches(collage({90, 90}, 2)).descriptors;
  ASSERT_GT(all.size(), 4200);
  ASSERT_GT(descriptors.size(), 512);
  for (const Index size : {1, 2, 17, 600}) expect_exact({all.begin(), all.begin() + size}, descriptors);
  expect_exact({all.begin(), all.begin() + 4200}, std::span(descriptors).first(99));
}

// In few dimensions the bounds are tight, so any missing allowance for rounding would lose a tie.
TEST(NearestWords, TiesGoToTheLowestWord) {
  const auto few_values = [](Random& random, Index at) { return at < 6 ? 100 + random.below(3) : 40; };
  expect_exact(drawn(300, 1, few_values), drawn(300, 2, few_values));
}

TEST(NearestWords, ExtremeValuesDoNotOverflow) {
  const auto extreme = [](Random& random, Index) { return random.below(50) == 0 ? 255 : 0; };
  Codebook codebook = drawn(200, 1, extreme);
  auto descriptors = drawn(20, 2, extreme);
  descriptors.insert(descriptors.end(), {filled_with(255), filled_with(0)});
  expect_exact(codebook, descriptors);
  codebook.insert(codebook.end(), {filled_with(254), filled_with(255)});
  expect_exact(codebook, descriptors);
}

TEST(Sample, SkipsEmptySlotsAndStaysBounded) {
  const std::vector slots{filled_with(0), filled_with(3), filled_with(0), filled_with(5)};
  const Sample sample(slots, std::vector<std::uint8_t>{0, 1, 0, 1});
  EXPECT_THAT(sample.gather({0, 0, 2}), testing::ElementsAre(filled_with(3), filled_with(5)));
  EXPECT_EQ(sample.size(), 2);
  EXPECT_EQ(SamplePlan(1000, 1'000'000, 26000).slots(), 1000);
  EXPECT_EQ(SamplePlan(1000, 1'000'000, 26000).image(999), 999'000);
  EXPECT_EQ(SamplePlan(1'000'000, 3, 500).slots(), 1500);
}

TEST(KMeans, FindsPlantedCentresEvenFromDuplicateStarts) {
  std::vector<Descriptor> slots(90, filled_with(10));
  slots.insert(slots.end(), {filled_with(100), filled_with(104)});
  const Sample sample(slots, std::vector<std::uint8_t>(slots.size(), 1));
  KMeans means(sample, 2, Random(1, "start"));
  std::vector<Word> words(sample.size());
  std::vector<std::int32_t> distances(sample.size());
  for (int iteration = 0; iteration < 8; ++iteration) {
    means.match({0, 0, sample.size()}, words, distances);
    Codebook moved(2);
    std::vector<std::uint8_t> prepared(NearestWords::bytes_of_part);
    means.move(0, {words, distances}, iteration == 7, moved, prepared);
    means.adopt({words, distances}, moved, prepared);
  }
  EXPECT_THAT(means.nearest().codebook(), testing::UnorderedElementsAre(filled_with(10), filled_with(102)));
}

TEST(KMeans, ACodebookOnAnotherScaleIsRefused) {
  EXPECT_THROW(codebook_from(Matrix::Constant(2, 384, 0.2)), InputError);
  EXPECT_THROW(codebook_from(Matrix::Constant(2, 384, 256)), InputError);
  EXPECT_EQ(codebook_from(Matrix::Constant(1, 384, 7.6)).front(), filled_with(8));
}

TEST(Mixture, HalfwayBetweenEqualComponentsIsSharedEqually) {
  const Mixture mixture = Mixture::around({filled_with(10), filled_with(200), filled_with(14)}, 384 * 16);
  std::array<Shares, 1> shares;
  const double log_density = mixture.share_out(std::vector{filled_with(12)}, shares);
  EXPECT_NEAR(log_density, std::log(2.0 / 3) - 192 * (std::log(2 * M_PI * 16) + 4.0 / 16), 1e-2);
  EXPECT_NEAR(shares[0].probabilities[0], 0.5, 1e-3);
  EXPECT_EQ(shares[0].words[0] + shares[0].words[1], 2);
  EXPECT_EQ(shares[0].probabilities[2], 0);
}

TEST(Mixture, RecoversPlantedWeightsMeansAndVariances) {
  auto slots = drawn(300, 1, [](Random& random, Index) { return std::lround(60 + 5 * random.normal()); });
  std::ranges::copy(
      drawn(900, 2, [](Random& random, Index) { return std::lround(120 + 15 * random.normal()); }),
      std::back_inserter(slots));
  const Sample sample(slots, std::vector<std::uint8_t>(slots.size(), 1));
  Mixture mixture = Mixture::around({filled_with(40), filled_with(110)}, 384 * 100);
  std::vector<Shares> shares(slots.size());
  mixture.share_out(slots, shares);
  mixture = mixture.refitted(sample, shares);
  EXPECT_FLOAT_EQ(mixture.weight(0), 0.25);
  EXPECT_NEAR(mixture.mean(0).mean(), 60, 0.1);
  EXPECT_NEAR(mixture.variance(0).mean(), 25, 0.5);
  EXPECT_NEAR(mixture.variance(1).mean(), 225, 3);
}

}  // namespace
}  // namespace semcortex::vision
