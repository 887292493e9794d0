#include <gtest/gtest.h>

#include "samples.hpp"
#include "semcortex/encoding/banded.hpp"
#include "semcortex/encoding/model.hpp"
#include "semcortex/numeric/products.hpp"

namespace semcortex::encoding {
namespace {

using numeric::product;

/// The normal equations, solved directly in double: columns x voxels.
Matrix direct_weights(const Matrix& x, const Matrix& y, double penalty) {
  Matrix gram = numeric::gram_of_columns(x);
  gram.diagonal().array() += penalty;
  return product(numeric::inverse_of_positive_definite(gram), product(x, y, {.transpose_a = true}));
}

Matrix refitted_predictions(const Matrix& x, const Matrix& y, const Runs& folds, double penalty) {
  Matrix predicted(y.rows(), y.cols());
  for (const Block& fold : folds)
    rows_in(predicted, fold) =
        product(rows_in(x, fold), direct_weights(without_rows(x, fold), without_rows(y, fold), penalty));
  return predicted;
}

/// Holds a duplicate column, an empty one, and one that only the first fold has.
Matrix awkward_design(Index samples, Index columns) {
  Matrix x = noise(samples, columns, 1, 0.6);
  x.col(1) = x.col(0);
  x.col(2).setZero();
  x.col(3).tail(samples - 10).setZero();
  return x;
}

class Folds : public testing::TestWithParam<std::tuple<Form, Index>> {};

TEST_P(Folds, MatchRefittingEachFoldFromScratch) {
  const auto [form, columns] = GetParam();
  const Runs folds = runs_of_lengths(std::vector<Index>{31, 20, 44, 25});
  const Matrix x = awkward_design(120, columns);
  const MatrixF y = (0.2 * product(x, noise(columns, 19, 2)) + noise(120, 19, 3)).cast<float>();
  const Matrix exact_y = y.cast<double>();
  const std::vector<double> penalties = logarithmic_grid(1e-3, 1e20, 47);
  const numeric::Spectrum spectrum = design_spectrum(x, form);
  const Ridge ridge(x, spectrum);
  const auto validator = make_cross_validator(spectrum, form, folds, penalties);
  const Validation validation = validator->validate(y, ridge.project(y), true);

  for (const Index index : {0, 3, 7, 9, 10, 12, 15, 24, 46}) {
    SCOPED_TRACE(penalties[index]);
    const Matrix expected = refitted_predictions(x, exact_y, folds, penalties[index]);
    const Matrix found = validation.held_out(std::vector<Index>(19, index)).cast<double>();
    EXPECT_LT((found - expected).norm(), 1e-3 * expected.norm());
    double gain = 0;
    for (const Block& fold : folds) {
      const auto p = rows_in(expected, fold).col(18);
      gain += p.dot(2 * rows_in(exact_y, fold).col(18) - p) / static_cast<double>(fold.count) / 4;
    }
    EXPECT_NEAR(validation.scores.gain(index, 18), gain, 2e-3 * std::abs(gain));
    const Matrix weights = direct_weights(x, exact_y, penalties[index]).transpose();
    const Matrix fitted = ridge.weights(y, std::vector(19, penalties[index])).cast<double>();
    EXPECT_LT((fitted - weights).norm(), 1e-4 * weights.norm());
  }
}

INSTANTIATE_TEST_SUITE_P(Ridge, Folds,
                         testing::Combine(testing::Values(Form::primal, Form::dual),
                                          testing::Values(12, 90, 200)));

TEST(Ridge, ChoosesTheFormByShape) {
  EXPECT_EQ(cheaper_form({5115, contiguous_folds(3600, 12), 20, 84000}), Form::dual);
  EXPECT_EQ(cheaper_form({300, contiguous_folds(20000, 10), 20, 84000}), Form::primal);
}

TEST(Model, LeavesTheNuisanceOutOfCvR) {
  const Runs runs = contiguous_folds(200, 4);
  const std::vector<FeatureSpace> spaces{{"motion", {}, noise(200, 1, 4), {}, true},
                                         {"words", {}, noise(200, 5, 5), {}}};
  const Design design = make_design(spaces, std::vector<Index>{0}, runs, {});
  MatrixF y = 0.1F * noise_f(200, 2, 6);
  y.col(0) += spaces[0].train.cast<float>();
  y.col(1) += spaces[1].train.col(2).cast<float>();
  Model model(design, Vector::Ones(2), {6, runs, 1, 2});
  model.set_penalties({1.0});
  const Model::Fit fit = model.fit(y, Score::mse);
  EXPECT_GT(model.scores(y).r(0, 0), 0.95);
  EXPECT_LT(fit.cv_r[0], 0.25);
  EXPECT_GT(fit.cv_r[1], 0.95);
  EXPECT_NEAR(fit.weights(0, 5), 1, 0.05);  // The nuisance column comes last.
}

TEST(Banded, ASharedChoiceFollowsTheMeanScore) {
  Matrix scores(3, 2);
  scores << 1, 0, 0, 3, not_a_number, not_a_number;
  const std::vector<double> penalties{10, 100};
  BestChoices own(3);
  BestChoices shared(3);
  own.consider(0, penalties, scores, scores, false);
  shared.consider(0, penalties, scores, scores, true);
  EXPECT_EQ(own[0].penalty, 10);
  EXPECT_EQ(shared[0].penalty, 100);
  EXPECT_TRUE(std::isnan(shared[2].penalty));
}

}  // namespace
}  // namespace semcortex::encoding
