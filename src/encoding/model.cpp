#include "semcortex/encoding/model.hpp"

#include <cmath>

#include "encoding/columns.hpp"
#include "semcortex/encoding/prediction.hpp"
#include "semcortex/numeric/products.hpp"

namespace semcortex::encoding {
namespace {

std::vector<Index> best_rows(const Matrix& scores) {
  std::vector<Index> best(scores.cols());
  for (Index voxel = 0; voxel < scores.cols(); ++voxel) scores.col(voxel).maxCoeff(&best[voxel]);
  return best;
}

}  // namespace

std::vector<double> logarithmic_grid(double first, double last, Index count) {
  std::vector<double> grid(count, last);
  const double step = (std::log10(last) - std::log10(first)) / static_cast<double>(count - 1);
  for (Index index = 1; index + 1 < count; ++index)
    grid[index] = std::pow(10.0, std::log10(first) + step * static_cast<double>(index));
  grid.front() = first;
  return grid;
}

std::vector<double> default_penalties(const Vector& eigenvalues) {
  const double median = eigenvalues[(eigenvalues.array() > 0).count() / 2];
  return logarithmic_grid(median / 100, eigenvalues[0] * 100, default_penalty_count);
}

Model::Model(const Design& design, const Vector& emphasis, const ProblemSize& size, Workshop workshop)
    : workshop_(std::move(workshop)),
      folds_(size.folds),
      form_(cheaper_form(size)),
      column_scale_(emphasis(design.space_of_column).cwiseSqrt().transpose()) {
  const Matrix emphasised = emphasis.isOnes() ? Matrix() : design.train * column_scale_.asDiagonal();
  const Matrix& train = emphasis.isOnes() ? design.train : emphasised;
  spectrum_ = design_spectrum(train, form_, workshop_);
  ridge_ = std::make_unique<Ridge>(train, spectrum_, workshop_);
  if (!splits_predictions(design)) return;
  for (const Index space : design.modelled_spaces) {
    const std::vector<Index> columns = design.columns_of(space);
    space_maps_.push_back(numeric::product(MatrixF(train(Eigen::all, columns).cast<float>()),
                                           MatrixF(ridge_->directions()(Eigen::all, columns)),
                                           {.transpose_b = true}));
  }
}

bool Model::splits_predictions(const Design& design) {
  return design.nuisance_columns() > 0 || (design.modelled_spaces.size() > 1 && design.test.rows() == 0);
}

void Model::set_penalties(std::vector<double> penalties, const std::string& prefix) {
  penalties_ = std::move(penalties);
  validator_.reset();
  validator_ =
      make_cross_validator(spectrum_, form_, folds_, penalties_,
                           [&](const std::string& name, const std::vector<Index>& bytes,
                               const PieceFiller& fill) { return workshop_(prefix + name, bytes, fill); });
}

FoldScores Model::scores(ConstMatrixRefF responses) const {
  return validator_->validate(responses, ridge_->project(responses), false).scores;
}

Model::Fit Model::fit(ConstMatrixRefF responses, Score score) const {
  MatrixF curves;
  Fit fitted = fit_choosing(responses, [&](const FoldScores& scores) {
    curves = scores_by(score, scores).transpose().cast<float>();
    return best_rows(scores_by(score, scores));
  });
  fitted.scores = std::move(curves);
  return fitted;
}

Model::Fit Model::fit_with(ConstMatrixRefF responses, const Vector& penalty) const {
  std::vector<Index> choice(penalty.size());
  for (Index voxel = 0; voxel < penalty.size(); ++voxel)
    (as_vector(penalties_).array() / penalty[voxel]).log().abs().minCoeff(&choice[voxel]);
  return fit_choosing(responses, [&](const FoldScores& /*scores*/) { return choice; });
}

Model::Fit Model::fit_choosing(ConstMatrixRefF responses, const Chooser& choose) const {
  const MatrixF projected = ridge_->project(responses);
  const Validation validation = validator_->validate(responses, projected, !space_maps_.empty());
  const std::vector<Index> choice = choose(validation.scores);
  Fit fit{{}, as_vector(penalties_)(choice), VectorF(responses.cols()), {}};
  for (Index voxel = 0; voxel < responses.cols(); ++voxel)
    fit.cv_r[voxel] = static_cast<float>(validation.scores.r(choice[voxel], voxel));
  if (validation.held_out) add_split_scores(responses, projected, validation.held_out(choice), fit);
  fit.weights = weights_from(projected, values_of(fit.penalty));
  return fit;
}

MatrixF Model::weights(ConstMatrixRefF responses, std::span<const double> penalties) const {
  return weights_from(ridge_->project(responses), penalties);
}

MatrixF Model::weights_from(const MatrixF& projected, std::span<const double> penalties) const {
  MatrixF weights = ridge_->expand(ridge_->shrink(projected, penalties));
  if (!column_scale_.isOnes()) weights.array().rowwise() *= RowF(column_scale_.cast<float>());
  return weights;
}

// Leaving a fold out gives the same weights as keeping it with its held-out prediction for responses.
void Model::add_split_scores(ConstMatrixRefF responses, const MatrixF& projected, const MatrixF& held_out,
                             Fit& fit) const {
  const MatrixF gains =
      ridge_->shrink(MatrixF::Ones(projected.rows(), projected.cols()), values_of(fit.penalty));
  std::vector<MatrixF> parts(space_maps_.size(), MatrixF(responses.rows(), responses.cols()));
  MatrixF shrunk(gains.rows(), gains.cols());
  for (const Block& fold : folds_) {
    numeric::multiply(ridge_->eigenvectors().block(0, fold.first, gains.rows(), fold.count),
                      MatrixF(rows_in(held_out, fold) - rows_in(responses, fold)), shrunk);
    shrunk = (shrunk + projected.topRows(gains.rows())).cwiseProduct(gains);
    for (std::size_t space = 0; space < parts.size(); ++space)
      numeric::multiply(rows_in(space_maps_[space], fold), shrunk, rows_in(parts[space], fold));
  }
  const MatrixF predicted = sum_of(parts);
  std::vector<VectorF> fold_r;
  for (const Block& fold : folds_)
    fold_r.push_back(column_correlations(rows_in(predicted, fold), rows_in(responses, fold)));
  fit.cv_r = mean_over_folds(fold_r);
  fit.cv_split = split_r_squared(parts, responses);
}

TestPredictor::TestPredictor(const Design& design) {
  for (const Index space : design.modelled_spaces) {
    columns_.push_back(design.columns_of(space));
    features_.emplace_back(design.test(Eigen::all, columns_.back()).cast<float>());
  }
}

std::vector<MatrixF> TestPredictor::parts(const MatrixF& weights) const {
  constexpr numeric::Product by_voxel{.transpose_b = true};
  if (features_.size() == 1)
    return {numeric::product(features_[0], weights.leftCols(features_[0].cols()), by_voxel)};
  std::vector<MatrixF> parts;
  for (std::size_t space = 0; space < features_.size(); ++space)
    parts.push_back(
        numeric::product(features_[space], MatrixF(weights(Eigen::all, columns_[space])), by_voxel));
  return parts;
}

MatrixF sum_of(std::span<const MatrixF> parts) {
  MatrixF sum = parts.front();
  for (const MatrixF& part : parts.subspan(1)) sum += part;
  return sum;
}

}  // namespace semcortex::encoding
