#include "semcortex/rsa/comparer.hpp"

#include <gtest/gtest.h>

#include <cmath>

#include "semcortex/numeric/decompositions.hpp"
#include "semcortex/rsa/bootstrap.hpp"
#include "semcortex/rsa/model_test.hpp"
#include "semcortex/rsa/noise_ceiling.hpp"
#include "semcortex/rsa/pairs.hpp"
#include "semcortex/stats/correlation.hpp"

namespace semcortex::rsa {
namespace {

constexpr std::array every_comparison{Comparison::spearman,
                                      Comparison::pearson,
                                      Comparison::rho_a,
                                      Comparison::tau_a,
                                      Comparison::tau_b,
                                      Comparison::cosine,
                                      Comparison::whitened_pearson,
                                      Comparison::whitened_cosine};

double compared(const Comparer& comparer, const Vector& a, const Vector& b) {
  return comparer.compare(comparer.prepare(values_of(a)), comparer.prepare(values_of(b)));
}

/// Whole numbers below `levels`, so that there are ties.
Vector tied_rdm(Index conditions, Index levels, Random& random) {
  Vector rdm(pair_count(conditions));
  for (double& value : rdm) value = static_cast<double>(random.below(levels));
  return rdm;
}

TEST(Comparer, RankComparisonsOfATiedExample) {
  const Vector rising{{1, 2, 3, 4, 5, 6}};
  const Vector steps{{0, 0, 1, 1, 1, 1}};
  EXPECT_NEAR(compared({Comparison::spearman, 4}, rising, steps), 0.828079, 1e-6);
  EXPECT_NEAR(compared({Comparison::rho_a, 4}, rising, steps), 0.685714, 1e-6);
  EXPECT_NEAR(compared({Comparison::tau_a, 4}, rising, steps), 0.533333, 1e-6);
  EXPECT_NEAR(compared({Comparison::tau_b, 4}, rising, steps), 0.730297, 1e-6);
}

TEST(Comparer, KendallAgreesWithCountingEveryPair) {
  Random random(1, "test");
  const Vector a = tied_rdm(26, 200, random);
  const Vector b = a + tied_rdm(26, 300, random);
  const auto sign = [](double value) { return value > 0 ? 1.0 : (value < 0 ? -1.0 : 0.0); };
  double surplus = 0;
  for (Index i = 0; i < a.size(); ++i)
    for (Index j = 0; j < i; ++j) surplus += sign(a[i] - a[j]) * sign(b[i] - b[j]);
  EXPECT_NEAR(compared({Comparison::tau_a, 26}, a, b), surplus / pair_count(a.size()), 1e-12);
}

TEST(Comparer, ATableOfKendallsTauAgreesWithSingleComparisons) {
  Random random(7, "test");
  for (const Index conditions : {4, 5, 9, 12, 40, 256, 280})
    for (const Comparison how : {Comparison::tau_a, Comparison::tau_b}) {
      std::vector<std::uint8_t> kept(pair_count(conditions), 1);
      kept[1] = how == Comparison::tau_a ? 1 : 0;
      const Comparer comparer(how, conditions, kept);
      MatrixF rows(conditions < 100 ? 19 : 3, comparer.pairs());
      for (Index row = 0; row < rows.rows(); ++row)
        rows.row(row) =
            comparer.prepare(values_of(tied_rdm(conditions, std::array{1 << 20, 3, 200, 1}[row % 4], random)))
                .cast<float>();
      MatrixF table(rows.rows(), rows.rows());
      comparer.compare_rows(rows, rows, table);
      for (Index i = 0; i < rows.rows(); ++i)
        for (Index j = 0; j <= i; j += 2) {
          const double single = comparer.compare(rows.row(i).cast<double>(), rows.row(j).cast<double>());
          for (const float tau : {table(i, j), table(j, i)})
            EXPECT_TRUE(std::isnan(single) ? std::isnan(tau) : std::abs(tau - single) < 1e-7)
                << conditions << " " << i << " " << j;
        }
    }
}

TEST(Bootstrap, SamplesAreShiftedInFishersZOntoTheEstimate) {
  const Vector centred =
      centred_samples(Vector{{std::tanh(0.1), not_a_number, std::tanh(0.9), std::tanh(0.4)}}, std::tanh(0.6));
  EXPECT_TRUE(
      centred(std::array{0, 2, 3}).isApprox(Vector{{std::tanh(0.3), std::tanh(1.1), std::tanh(0.6)}}));
  EXPECT_TRUE(std::isnan(centred[1]));
}

TEST(Comparer, WhiteningWithPairsLeftOutInvertsTheirCovariance) {
  Random random(2, "test");
  const Vector a = tied_rdm(6, 50, random);
  const Vector b = tied_rdm(6, 50, random);
  std::vector<std::uint8_t> kept(15, 1);
  kept[0] = kept[7] = kept[8] = 0;
  std::vector<Index> used;
  Matrix contrasts = Matrix::Zero(12, 6);
  for (Index i = 0; i < 6; ++i)
    for (Index j = i + 1; j < 6; ++j) {
      if (kept[pair_index(i, j, 6)] == 0) continue;
      contrasts(std::ssize(used), i) = 1;
      contrasts(std::ssize(used), j) = -1;
      used.push_back(pair_index(i, j, 6));
    }
  const Matrix precision =
      numeric::inverse_of_positive_definite(contrasts.lazyProduct(contrasts.transpose()).cwiseAbs2());
  const auto inner = [&](const Vector& x, const Vector& y) {
    return x(used).dot(precision.lazyProduct(y(used)));
  };
  EXPECT_NEAR(compared({Comparison::whitened_cosine, 6, kept}, a, b),
              inner(a, b) / std::sqrt(inner(a, a) * inner(b, b)), 1e-12);
}

TEST(Comparer, PairsLeftOutMayBeMissing) {
  const std::vector<std::uint8_t> kept{1, 0, 1, 1, 1, 1};
  const Vector a{{1, not_a_number, 3, 2, 9, 4}};
  const Vector b{{2, 7, 1, 1, 8, 5}};
  const std::vector<double> a_kept{1, 3, 2, 9, 4};
  const std::vector<double> b_kept{2, 1, 1, 8, 5};
  EXPECT_NEAR(compared({Comparison::spearman, 4, kept}, a, b), stats::spearman(a_kept, b_kept), 1e-12);
  EXPECT_NEAR(compared({Comparison::pearson, 4, kept}, a, b), stats::pearson(a_kept, b_kept), 1e-12);
  for (const Comparison how : every_comparison) EXPECT_TRUE(std::isnan(compared({how, 4}, a, b)));
}

TEST(Comparer, AConstantHasNoCorrelation) {
  const Vector rising{{1, 2, 3, 4, 5, 6}};
  for (const Comparison how : every_comparison) {
    const bool defined = how == Comparison::cosine || how == Comparison::whitened_cosine;
    EXPECT_EQ(std::isnan(compared({how, 4}, Vector::Constant(6, 0.1), rising)), !defined);
  }
}

TEST(Bootstrap, EqualsComparingTheResampledMatrices) {
  Random random(3, "test");
  Matrix rdms(3, pair_count(9));
  for (auto row : rdms.rowwise()) row = tied_rdm(9, 10, random);
  const std::vector<Vector> models{tied_rdm(9, 5, random)};
  for (const Comparison how : every_comparison) {
    const BootstrapSample sample(how, 3, models, Random(4, "test", static_cast<Index>(how)));
    Vector brain = Vector::Zero(rdms.cols());
    for (Index s = 0; s < 3; ++s) brain += static_cast<double>(sample.subject_copies()[s]) * rdms.row(s);
    std::vector<Index> drawn;
    for (Index c = 0; c < 9; ++c) drawn.insert(drawn.end(), sample.condition_copies()[c], c);
    const auto resampled = [&](const Vector& rdm) {
      return condensed(square_form(values_of(rdm))(drawn, drawn));
    };
    const Vector distinct = resampled(Vector::Ones(rdms.cols()));
    const std::vector<std::uint8_t> kept(distinct.begin(), distinct.end());
    EXPECT_NEAR(sample.compare(values_of(brain))[0],
                compared({how, 9, kept}, resampled(brain), resampled(models[0])), 1e-12);
  }
}

TEST(Bootstrap, SummaryOfEvenlySpacedSamples) {
  const BootstrapSummary summary = summarise_bootstrap(Vector::LinSpaced(999, -8, 990));
  EXPECT_NEAR(summary.low, 16, 1e-9);
  EXPECT_NEAR(summary.high, 966, 1e-9);
  EXPECT_NEAR(summary.p, 0.02, 1e-12);
}

TEST(ModelTest, PartialSpearmanOfAWorkedExample) {
  const Vector brain{{1, 2, 3, 4, 5, 6}};
  const Vector model{{2, 1, 4, 3, 6, 5}};
  const Vector control{{1, 3, 2, 5, 4, 100}};
  for (const std::size_t repeats : {1, 2}) {
    const ModelTest test({Comparison::spearman, 4}, values_of(model), std::vector<Vector>(repeats, control));
    EXPECT_NEAR(test.observed(test.brain_side(test.comparer().prepare(values_of(brain)))), 0.981703, 1e-6);
  }
  EXPECT_FALSE(ModelTest({Comparison::spearman, 4}, values_of(model), {2 * model}).defined());
}

TEST(ModelTest, ShufflesAreFreedmanAndLanesWidened) {
  Random random(5, "test");
  const Vector control = tied_rdm(7, 100, random);
  const Vector brain = control + tied_rdm(7, 100, random);
  const Vector model = control + tied_rdm(7, 100, random);
  const ModelTest test({Comparison::pearson, 7}, values_of(model), {control});
  const Shuffles shuffles(7, 5, 1);
  const MatrixF side = test.brain_side(test.comparer().prepare(values_of(brain))).cast<float>().transpose();
  const MatrixF null = test.shuffled(side, test.model_side(shuffles, {0, 0, 5}));
  const Vector axis = (control.array() - control.mean()).matrix().normalized();
  const auto residual = [&](const Vector& x) { return Vector(x - x.dot(axis) * axis); };
  const auto squares = [&](const Vector& x) {
    return Vector(residual(x.array() - x.mean()).normalized().cwiseAbs2());
  };
  const double widening = std::sqrt(std::max(1.0, 21 * squares(brain).dot(squares(model))));
  for (Index shuffle = 0; shuffle < 5; ++shuffle) {
    std::vector<Index> order(7);
    std::vector<Index> back(7);
    shuffles.fill(shuffle, order);
    for (Index i = 0; i < 7; ++i) back[order[i]] = i;
    const Vector remade = brain - residual(brain) + relabelled(values_of(residual(brain)), back);
    EXPECT_NEAR(null(0, shuffle) / widening,
                stats::pearson(values_of(residual(remade)), values_of(residual(model))), 1e-6);
  }
}

TEST(ModelTest, PairsLeftOutStayInPlaceUnderShuffles) {
  Random random(6, "test");
  const Vector brain = tied_rdm(6, 100, random);
  const Vector model = tied_rdm(6, 100, random);
  std::vector<std::uint8_t> kept(15, 1);
  kept[1] = kept[4] = 0;
  const Shuffles shuffles(6, 3, 1);
  std::vector<Index> order(6);
  shuffles.fill(2, order);
  for (const Comparison how : every_comparison) {
    const ModelTest test({how, 6, kept}, values_of(model));
    const MatrixF side = test.comparer().prepare(values_of(brain)).cast<float>().transpose();
    EXPECT_NEAR(test.shuffled(side, test.model_side(shuffles, {0, 1, 2}))(0, 1),
                compared(test.comparer(), brain, relabelled(values_of(model), order)), 1e-6);
  }
}

TEST(NoiseCeiling, OfTwoSubjectsFollowsFromTheirCorrelation) {
  const Matrix rdms{{1, 2, 3, 4, 5, 6}, {20, 10, 40, 30, 60, 50}};
  const double r = 29.0 / 35;
  const NoiseCeiling ceiling = noise_ceiling({Comparison::pearson, 4}, rdms);
  EXPECT_NEAR(ceiling.lower, r, 1e-12);
  EXPECT_NEAR(ceiling.upper, std::sqrt((1 + r) / 2), 1e-12);
  EXPECT_TRUE(std::isnan(noise_ceiling({Comparison::pearson, 4}, rdms.topRows(1)).upper));
}

}  // namespace
}  // namespace semcortex::rsa
