#include "semcortex/rsa/rank_null.hpp"

#include <gtest/gtest.h>
#include <hwy/targets.h>

#include <set>

#include "semcortex/core/random.hpp"
#include "semcortex/numeric/ranks.hpp"
#include "semcortex/rsa/distances.hpp"
#include "semcortex/rsa/pairs.hpp"
#include "semcortex/rsa/shuffle_families.hpp"
#include "semcortex/stats/correlation.hpp"

namespace semcortex::rsa {
namespace {

template <class Check>
void on_every_instruction_set(Check check) {
  // Each CPU of an older generation is this one without its best instruction set.
  for (auto targets = hwy::SupportedTargets(); targets != 0; targets &= targets - 1) {
    SCOPED_TRACE(hwy::TargetName(targets & -targets));
    hwy::SetSupportedTargetsForTest(targets);
    check();
  }
  hwy::SetSupportedTargetsForTest(0);
}

Vector rdm_with_levels(Index conditions, Index levels, Index item) {
  Random random(11, "rdm", item);
  Vector rdm(pair_count(conditions));
  for (double& value : rdm) value = static_cast<double>(random.below(levels));
  return rdm;
}

Vector centred_ranks_of(const Vector& rdm) {
  return numeric::mid_ranks(values_of(rdm)).array() - static_cast<double>(rdm.size() + 1) / 2;
}

}  // namespace

class ShuffleNull : public testing::TestWithParam<std::tuple<Index, bool>> {};

// The sizes straddle the limits of 32-bit sums (61) and 16-bit ranks (256). Brain 0 is the model itself,
// which gives the largest sums; brain 1 stays undefined.
TEST_P(ShuffleNull, EqualsThePlainSumsOnEveryInstructionSet) {
  const Index conditions = std::get<0>(GetParam());
  const Index count = conditions > 100 ? 4 : 27;
  const Shuffles shuffles(conditions, conditions > 100 ? 5 : 210, 3);
  const ShuffleFamilies families(shuffles, std::get<1>(GetParam()), 3);
  const auto rdm = [&](Index brain) {
    return rdm_with_levels(conditions, brain % 2 == 0 ? 1 << 20 : 3, brain);
  };
  const Vector model = centred_ranks_of(rdm(0));
  std::vector<Vector> shuffled;
  std::vector<Index> order(conditions);
  for (Index shuffle = 0; shuffle < shuffles.count(); ++shuffle) {
    const Index member = families.member_of(shuffle);
    families.fill_head(member / families.size(), order);
    shuffled.push_back(
        relabelled(values_of(relabelled(values_of(model), order)), families.swap(member % families.size())));
  }

  RankedRdms brains(count, conditions);
  std::vector<std::int64_t> expected_counts(count);
  std::vector<double> expected_maxima(shuffles.count(), -1);
  for (Index brain = 0; brain < count; brain += brain == 0 ? 2 : 1) {
    brains.set(brain, values_of(rdm(brain)));
    const Vector ranks = centred_ranks_of(rdm(brain));
    for (std::size_t i = 0; i < shuffled.size(); ++i) {
      expected_counts[brain] += ranks.dot(shuffled[i]) >= ranks.dot(model) ? 1 : 0;
      expected_maxima[i] = std::max(expected_maxima[i], ranks.dot(shuffled[i]) / ranks.norm() / model.norm());
    }
  }

  on_every_instruction_set([&] {
    std::vector<std::int64_t> counts(count);
    std::vector<double> maxima(shuffles.count(), -1);
    for (const Block range : {Block{0, 0, 2}, Block{1, 2, shuffles.count() - 2}}) {
      tally_shuffles(brains, brains, 0, families, range, counts, std::span(maxima).subspan(range.first));
    }
    EXPECT_EQ(counts, expected_counts);
    EXPECT_LT((as_vector(maxima) - as_vector(expected_maxima)).norm(), 1e-12);
    // Blocks of one allow only the identity.
    tally_shuffles(brains, brains, 0, Shuffles(conditions, 1, 3, sequence(conditions)), {0, 0, 1}, counts,
                   maxima);
    EXPECT_NEAR(maxima[0], 1, 1e-12);
  });
}

INSTANTIATE_TEST_SUITE_P(Conditions, ShuffleNull,
                         testing::Combine(testing::Values(5, 24, 51, 61, 62, 92, 110, 256, 257),
                                          testing::Bool()));

// A brain that the swaps leave unchanged puts all its length into one of the four products.
TEST(ShuffleFamilies, TheLargestSumsDoNotOverflow) {
  for (const Index conditions : {52, 60, 72, 92, 108}) {
    const ShuffleFamilies families(Shuffles(conditions, 3, 1), true, 1);
    Vector rdm = Vector::Zero(pair_count(conditions));
    for (Index member = 0; member < 4; ++member)
      rdm += relabelled(values_of(rdm_with_levels(conditions, 1000, 0)), families.swap(member));
    RankedRdms brains(1, conditions);
    brains.set(0, values_of(rdm));
    std::vector<std::int64_t> counts(1);
    std::vector<double> maxima(3, -1);
    tally_shuffles(brains, brains, 0, families, {0, 0, 3}, counts, maxima);
    EXPECT_EQ(counts[0], 3) << conditions;
    EXPECT_NEAR(maxima[2], 1, 1e-12) << conditions;
  }
}

// Both RDMs are driven by how typical each item is, which is the hard case for label shuffles.
TEST(ShuffleFamilies, HoldTheNominalLevel) {
  constexpr Index conditions = 27;
  constexpr Index trials = 4000;
  Index rejected = 0;
  for (Index trial = 0; trial < trials; ++trial) {
    Random random(5, "null", trial);
    RankedRdms rdms(2, conditions);
    for (Index row = 0; row < 2; ++row) {
      std::vector<double> typicality(conditions);
      for (double& value : typicality) value = random.normal();
      std::vector<double> rdm;
      for (Index i = 0; i < conditions; ++i) {
        for (Index j = i + 1; j < conditions; ++j) rdm.push_back(typicality[i] + typicality[j]);
      }
      rdms.set(row, rdm);
    }
    std::vector<std::int64_t> counts(2);
    std::vector<double> maxima(19);
    tally_shuffles(rdms, rdms, 1, ShuffleFamilies(Shuffles(conditions, 19, trial), true, trial), {0, 0, 19},
                   counts, maxima);
    rejected += counts[0] == 0 ? 1 : 0;
  }
  EXPECT_NEAR(static_cast<double>(rejected) / trials, 0.05, 0.01);  // Three standard errors.
}

TEST(Shuffles, ListsEveryOrderWithinBlocksOnce) {
  const Shuffles shuffles(5, 100, 1, std::vector<Index>{0, 1, 0, 1, 0});
  ASSERT_EQ(shuffles.count(), 12);
  std::set<std::vector<Index>> seen;
  std::vector<Index> order(5);
  for (Index shuffle = 0; shuffle < 12; ++shuffle) {
    shuffles.fill(shuffle, order);
    EXPECT_EQ(order[1] + order[3], 4);
    seen.insert(order);
  }
  EXPECT_EQ(seen.size(), 12);
}

TEST(Distances, CorrelationIsOneLessPearsonAndTheSameOnEveryVectorPath) {
  Random random(4, "patterns");
  Matrix patterns(37, 150);
  for (double& value : values_of(patterns)) value = static_cast<float>(100 + random.normal());
  const MatrixF columns = patterns.transpose().cast<float>();
  const auto rdm = [&] {
    Vector values = Vector::Zero(pair_count(37));
    RdmMaker(Distance::correlation)
        .add(Responses<float>{columns.data(), 1, 37}, sequence<std::int32_t>(150), 1, values_of(values));
    return values;
  };
  const Vector best = rdm();
  EXPECT_NEAR(best[pair_index(3, 36, 37)], 1 - stats::pearson(row_of(patterns, 3), row_of(patterns, 36)),
              1e-6);
  on_every_instruction_set([&] { EXPECT_EQ(rdm(), best); });
}

}  // namespace semcortex::rsa
