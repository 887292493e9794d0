// Cross-validation with many features. One decomposition X X' = U' S U serves every fold: with
// G = U' diag(penalty / (s + penalty)) U, a fold's held-out residual is inverse(G_ff) (G y)_f, exactly.
// G y is formed for a few anchor penalties, from two terms for each band of eigenvalues (compression.hpp).
#include <utility>

#include "encoding/compression.hpp"
#include "encoding/folds.hpp"
#include "encoding/packing.hpp"
#include "semcortex/numeric/products.hpp"

namespace semcortex::encoding {
namespace {

constexpr double anchor_tolerance = 5e-4;

/// basis diag(weights) basis', for weights that are not negative.
Matrix weighted_gram(const Matrix& basis, const Vector& weights) {
  return numeric::gram_of_rows(basis * Vector(weights.cwiseSqrt()).asDiagonal());
}

/// A penalty above every eigenvalue leaves G close to the identity, so the small difference is formed.
bool is_strong(double penalty, const Vector& values) { return penalty > values[0]; }

/// The diagonal of G, or for a strong penalty of the magnified identity - G, along the eigenvectors.
Vector anchor_curve(const Vector& values, double penalty) {
  if (!is_strong(penalty, values)) return penalty / (values.array() + penalty);
  return magnification(penalty, values[0]) * values.array() / (values.array() + penalty);
}

AnchorShares anchor_shares(const Vector& values, double penalty) {
  const auto magnified = static_cast<float>(magnification(penalty, values[0]));
  if (!is_strong(penalty, values)) return {0, 1, magnified, -magnified};
  return {1, magnified < 1e10F ? -1 / magnified : 0.0F, 0, 1};
}

/// The magnified inverse(G_ff) - identity.
Matrix correction(const Matrix& basis, const Vector& values, double penalty) {
  const double magnified = magnification(penalty, values[0]);
  const Matrix identity = Matrix::Identity(basis.rows(), basis.rows());
  const Matrix block = weighted_gram(basis, anchor_curve(values, penalty));
  if (!is_strong(penalty, values))
    return magnified * (numeric::inverse_of_positive_definite(block) - identity);
  return numeric::product(numeric::inverse_of_positive_definite(identity - block / magnified), block);
}

/// The usual size of each row of G y, for white y.
Vector residual_sizes(const Matrix& squared_basis, const Vector& values, double penalty) {
  return (squared_basis * (penalty / (values.array() + penalty)).square().matrix()).cwiseSqrt();
}

/// Where a fold's parts start among the words of its piece. The rotation comes first.
struct DualFold {
  DualFold(const Block& fold_rows, Index anchors, std::span<const Block> bands)
      : rows(fold_rows),
        correction_words(quantised_words(rows.count, quantised_depth(rows.count))),
        ones(rows.count * rows.count),
        levellers(ones + rows.count),
        basis(levellers + anchors * rows.count),
        corrections(basis + quantised_words(2 * rows.count, quantised_depth(bands))),
        words(corrections + anchors * correction_words) {}

  Block rows;
  Index correction_words, ones, levellers, basis, corrections, words;
  const float* piece = nullptr;
};

class DualValidator final : public CrossValidator {
 public:
  DualValidator(const numeric::Spectrum& spectrum, const Runs& folds, std::span<const double> penalties,
                const Workshop& workshop)
      : values_(spectrum.values),
        penalties_(penalties.begin(), penalties.end()),
        anchors_(choose_anchors(penalties, values_[0], anchor_tolerance)),
        bands_(straight_bands(values_, anchors_.penalties)),
        centred_values_(centred_in_bands()),
        blends_(packed(band_blends())),
        mixtures_(packed(anchors_.mixtures)) {
    for (const double penalty : anchors_.penalties) shares_.push_back(anchor_shares(values_, penalty));
    std::vector<Index> bytes;
    for (const Block& rows : folds)
      bytes.push_back(folds_.emplace_back(rows, std::ssize(shares_), bands_).words * Index{sizeof(float)});
    pieces_ = workshop("folds", bytes, [&](Index fold, std::span<std::byte> piece) {
      prepare(spectrum.vectors, folds_[fold], values_in<float>(piece));
    });
    const auto* next = pieces_.data<float>();
    for (DualFold& fold : folds_) fold.piece = std::exchange(next, next + fold.words);
  }

  [[nodiscard]] Validation validate(ConstMatrixRefF responses, ConstMatrixRefF projected,
                                    bool keep_predictions) const override {
    FoldScores scores = zero_scores(std::ssize(penalties_), responses.cols());
    const Index rows = 3 * std::ssize(penalties_);
    MatrixF sums(rows * std::ssize(folds_), responses.cols());
    std::vector<MatrixF> kept(folds_.size());
    std::vector<DualFoldWork> work;
    for (const DualFold& fold : folds_) {
      MatrixF& own = kept[fold.rows.index];
      own.resize(keep_predictions ? fold.rows.count * std::ssize(shares_) : 0, responses.cols());
      work.push_back({view_of(fold), strided(sums.middleRows(fold.rows.index * rows, rows)), strided(own)});
    }
    score_dual_folds(work, strided(projected));
    for (const DualFold& fold : folds_) {
      const auto sum = [&](Index row) -> Row {
        return sums.row(fold.rows.index * rows + row).cast<double>();
      };
      const FoldScorer scorer(rows_in(responses, fold.rows), std::ssize(folds_));
      for (Index index = 0; index < std::ssize(penalties_); ++index)
        scorer.add({sum(3 * index), sum(3 * index + 1), sum(3 * index + 2)},
                   magnification(penalties_[index], values_[0]), index, scores);
    }
    if (!keep_predictions) return {std::move(scores), {}};
    return {std::move(scores),
            [this, kept = std::move(kept)](std::span<const Index> choice) { return predict(kept, choice); }};
  }

 private:
  /// Each eigenvalue's distance from the mean of its band, as a share of that mean.
  [[nodiscard]] Vector centred_in_bands() const {
    Vector centred = Vector::Zero(values_.size());
    for (const Block& band : bands_) {
      const auto values = rows_in(values_, band);
      if (values[0] - values[band.count - 1] > 1e-9 * values[0])
        rows_in(centred, band) = values.array() / values.mean() - 1;
    }
    return centred;
  }

  [[nodiscard]] Matrix band_blends() const {
    const Index anchors = std::ssize(anchors_.penalties);
    Matrix blends(anchors + 1, 2 * bands_.size());
    for (Index row = 0; row <= anchors; ++row) {
      const Vector curve =
          row < anchors ? anchor_curve(values_, anchors_.penalties[row]) : Vector::Ones(values_.size());
      for (const Block& band : bands_)
        std::tie(blends(row, 2 * band.index), blends(row, 2 * band.index + 1)) =
            line_through(rows_in(centred_values_, band), rows_in(curve, band));
    }
    return blends;
  }

  /// With a tiny penalty and a design of low rank, G_ff is nearly singular. Rotating the fold's samples
  /// to its eigenvectors gives the tiny parts of G y rows of their own, where floats keep their precision.
  void prepare(const Matrix& eigenvectors, const DualFold& fold, float* piece) const {
    const Index rows = fold.rows.count;
    const Matrix samples = eigenvectors.middleCols(fold.rows.first, rows).transpose();
    const Vector weakest = anchor_curve(values_, std::ranges::min(anchors_.penalties));
    const Matrix rotation = numeric::symmetric_spectrum(weighted_gram(samples, weakest)).vectors;
    MapOf<float>(piece, rows, rows) = rotation.cast<float>();
    MapOf<float>(piece + fold.ones, rows, 1) = rotation.rowwise().sum().cast<float>();
    const Matrix basis = numeric::product(rotation, samples);
    quantise(with_second_terms(basis), bands_, piece + fold.basis);
    const Matrix squared_basis = basis.cwiseAbs2();
    for (Index anchor = 0; anchor < std::ssize(shares_); ++anchor) {
      const double penalty = anchors_.penalties[anchor];
      const Vector sizes = residual_sizes(squared_basis, values_, penalty);
      MapOf<float>(piece + fold.levellers + anchor * rows, rows, 1) = sizes.cwiseInverse().cast<float>();
      quantise(Matrix(correction(basis, values_, penalty) * sizes.asDiagonal()), Runs{{0, 0, rows}},
               piece + fold.corrections + anchor * fold.correction_words);
    }
  }

  [[nodiscard]] Matrix with_second_terms(const Matrix& basis) const {
    Matrix terms(2 * basis.rows(), basis.cols());
    for (Index row = 0; row < basis.rows(); ++row) {
      terms.row(2 * row) = basis.row(row);
      terms.row(2 * row + 1) = basis.row(row).cwiseProduct(centred_values_.transpose());
    }
    return terms;
  }

  [[nodiscard]] DualFoldView view_of(const DualFold& fold) const {
    return {.rows = fold.rows.count,
            .bands = bands_,
            .anchors = shares_,
            .penalties = std::ssize(penalties_),
            .blends = blends_.data(),
            .mixtures = mixtures_.data(),
            .basis = fold.piece + fold.basis,
            .corrections = fold.piece + fold.corrections,
            .levellers = fold.piece + fold.levellers,
            .ones = fold.piece + fold.ones};
  }

  [[nodiscard]] MatrixF predict(const std::vector<MatrixF>& of_anchors, std::span<const Index> choice) const {
    MatrixF mixtures(shares_.size(), choice.size());
    for (Index voxel = 0; voxel < mixtures.cols(); ++voxel) {
      const double magnified = magnification(penalties_[choice[voxel]], values_[0]);
      mixtures.col(voxel) = (anchors_.mixtures.row(choice[voxel]) / magnified).cast<float>().transpose();
    }
    MatrixF predicted(values_.size(), choice.size());
    for (const DualFold& fold : folds_) {
      MatrixF rotated = MatrixF::Zero(fold.rows.count, predicted.cols());
      for (Index anchor = 0; anchor < mixtures.rows(); ++anchor)
        for (Index row = 0; row < rotated.rows(); ++row)
          rotated.row(row) += of_anchors[fold.rows.index]
                                  .row(anchor * rotated.rows() + row)
                                  .cwiseProduct(mixtures.row(anchor));
      numeric::multiply(ConstMapOf<float>(fold.piece, rotated.rows(), rotated.rows()), rotated,
                        rows_in(predicted, fold.rows), {.transpose_a = true});
    }
    return predicted;
  }

  Vector values_;
  std::vector<double> penalties_;
  Anchors anchors_;
  std::vector<Block> bands_;
  Vector centred_values_;
  std::vector<float> blends_;
  std::vector<float> mixtures_;
  std::vector<AnchorShares> shares_;
  std::vector<DualFold> folds_;
  Pieces pieces_;
};

}  // namespace

std::unique_ptr<CrossValidator> dual_validator(const numeric::Spectrum& spectrum, const Runs& folds,
                                               std::span<const double> penalties, const Workshop& workshop) {
  return std::make_unique<DualValidator>(spectrum, folds, penalties, workshop);
}

}  // namespace semcortex::encoding
