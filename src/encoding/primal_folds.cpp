// Cross-validation with few features. Each fold has a small decomposition of its own, and its scores come
// from sums of products over the features, so that no prediction is formed sample by sample.
#include <cmath>

#include "encoding/folds.hpp"
#include "semcortex/numeric/products.hpp"

namespace semcortex::encoding {
namespace {

/// With c the training responses along the fold's own eigenvectors, and h = value / (value + penalty),
/// the fold's prediction is basis' whitening' (h c).
struct PrimalFold {
  Block rows;
  Vector values;
  MatrixF basis;      ///< The design's eigenvectors, within the fold.
  MatrixF whitening;  ///< From the design's eigenvectors to the fold's.
  MatrixF summary;    ///< Times (h c): rows with the prediction's sum of squares, then one with its sum.
};

/// The shortest matrix F with F' F = a' a.
Matrix same_products_in_few_rows(Matrix a) {
  if (a.rows() <= a.cols() || a.cols() == 0) return a;
  const numeric::Spectrum spectrum = numeric::symmetric_spectrum(numeric::gram_of_columns(a));
  return spectrum.values.cwiseMax(0).cwiseSqrt().asDiagonal() * spectrum.vectors;
}

PrimalFold prepare_primal_fold(const numeric::Spectrum& spectrum, const Block& rows) {
  const Vector roots = spectrum.values.cwiseSqrt();
  const Matrix basis = spectrum.vectors.middleCols(rows.first, rows.count);
  Matrix training = -(roots.asDiagonal() * numeric::gram_of_rows(basis) * roots.asDiagonal());
  training.diagonal() += spectrum.values;
  numeric::Spectrum own = numeric::symmetric_spectrum(std::move(training));
  // Ten times the usual limit, as this matrix is a difference.
  const Index rank = discard_null_values(own.values, 10 * spectrum.values[0]);
  const Vector values = own.values.head(rank);
  const Matrix whitening =
      values.cwiseSqrt().cwiseInverse().asDiagonal() * own.vectors.topRows(rank) * roots.asDiagonal();
  const Matrix to_samples = numeric::product(basis, whitening, {.transpose_a = true, .transpose_b = true});
  const Matrix few_rows = same_products_in_few_rows(to_samples);
  MatrixF summary(few_rows.rows() + 1, rank);
  summary.topRows(few_rows.rows()) = few_rows.cast<float>();
  summary.bottomRows(1) = to_samples.colwise().sum().cast<float>();
  return {rows, values, basis.cast<float>(), whitening.cast<float>(), summary};
}

class PrimalValidator final : public CrossValidator {
 public:
  PrimalValidator(const numeric::Spectrum& spectrum, const Runs& folds, std::span<const double> penalties)
      : penalties_(penalties.begin(), penalties.end()), largest_(spectrum.values[0]) {
    for (const Block& rows : folds) folds_.push_back(prepare_primal_fold(spectrum, rows));
  }

  [[nodiscard]] Validation validate(ConstMatrixRefF responses, ConstMatrixRefF projected,
                                    bool keep_predictions) const override {
    FoldScores scores = zero_scores(std::ssize(penalties_), responses.cols());
    std::vector<MatrixF> kept;
    for (const PrimalFold& fold : folds_) {
      const MatrixF own = numeric::product(fold.basis, rows_in(responses, fold.rows));
      MatrixF training = numeric::product(fold.whitening, MatrixF(projected - own));
      score(fold, training, numeric::product(fold.whitening, own),
            FoldScorer(rows_in(responses, fold.rows), std::ssize(folds_)), scores);
      if (keep_predictions) kept.push_back(std::move(training));
    }
    if (!keep_predictions) return {std::move(scores), {}};
    return {std::move(scores),
            [this, kept = std::move(kept)](std::span<const Index> choice) { return predict(kept, choice); }};
  }

 private:
  void score(const PrimalFold& fold, const MatrixF& training, const MatrixF& held_out,
             const FoldScorer& scorer, FoldScores& scores) const {
    MatrixF shrunk(training.rows(), training.cols());
    MatrixF summary(fold.summary.rows(), training.cols());
    const auto squared = summary.topRows(summary.rows() - 1);
    for (Index index = 0; index < std::ssize(penalties_); ++index) {
      const double magnified_by = magnification(penalties_[index], largest_);
      const VectorF kept =
          (magnified_by * fold.values.array() / (fold.values.array() + penalties_[index])).cast<float>();
      shrunk.noalias() = kept.asDiagonal() * training;
      numeric::multiply(fold.summary, shrunk, summary);
      scorer.add({summary.bottomRows(1).cast<double>(), column_dots(squared, squared),
                  column_dots(shrunk, held_out)},
                 magnified_by, index, scores);
    }
  }

  [[nodiscard]] MatrixF predict(const std::vector<MatrixF>& training, std::span<const Index> choice) const {
    const Row penalty = as_vector(penalties_)(choice).transpose();
    MatrixF predicted(folds_.back().rows.end(), penalty.size());
    for (const PrimalFold& fold : folds_) {
      MatrixF shrunk = training[fold.rows.index];
      for (Index row = 0; row < shrunk.rows(); ++row)
        shrunk.row(row).array() *= (fold.values[row] / (fold.values[row] + penalty)).cast<float>();
      numeric::multiply(fold.basis, numeric::product(fold.whitening, shrunk, {.transpose_a = true}),
                        rows_in(predicted, fold.rows), {.transpose_a = true});
    }
    return predicted;
  }

  std::vector<double> penalties_;
  double largest_;
  std::vector<PrimalFold> folds_;
};

}  // namespace

std::unique_ptr<CrossValidator> primal_validator(const numeric::Spectrum& spectrum, const Runs& folds,
                                                 std::span<const double> penalties) {
  return std::make_unique<PrimalValidator>(spectrum, folds, penalties);
}

}  // namespace semcortex::encoding
