#include "semcortex/encoding/prediction.hpp"

#include <cmath>

#include "encoding/columns.hpp"
#include "encoding/kernels.hpp"
#include "semcortex/core/error.hpp"
#include "semcortex/core/random.hpp"
#include "semcortex/stats/multiple_tests.hpp"

namespace semcortex::encoding {
namespace {

/// Centres each column and scales it to a largest size of 1: a strong penalty leaves predictions whose
/// squares are too small for a float.
void centre_and_scale(MatrixF& series) {
  RowF largest = RowF::Constant(series.cols(), 1e-37F);
  for (const auto& row : series.rowwise()) largest = largest.max(row.array().abs());
  series.array().rowwise() /= largest;
  centre_columns(series);
}

/// Predicts each column from its own past.
struct Autoregression {
  std::vector<RowF> weights;  ///< Of the samples 1, 2, ... rows earlier.
  RowF error;                 ///< The standard deviation of what is left, as a share of the column's.
};

/// Burg's method, for each order from 0 to `most`.
std::vector<Autoregression> autoregressions(const MatrixF& centred, Index most) {
  std::vector<Autoregression> fits{{{}, RowF::Ones(centred.cols())}};
  MatrixF forward_errors = centred;
  MatrixF backward_errors = centred;
  for (Index order = 1; order <= most; ++order) {
    auto forward = forward_errors.bottomRows(centred.rows() - order);
    auto backward = backward_errors.topRows(centred.rows() - order);
    const Row likeness = 2 * column_dots(forward, backward) /
                         (column_dots(forward, forward) + column_dots(backward, backward) + 1e-30);
    const RowF reflection = autoregression(likeness, centred.rows()).cast<float>();
    for (Index row = 0; row < forward.rows(); ++row) {
      forward.row(row).array() -= reflection * backward.row(row).array();
      backward.row(row).array() =
          (1 - reflection.square()) * backward.row(row).array() - reflection * forward.row(row).array();
    }
    Autoregression fit = fits.back();
    for (Index lag = 0; lag < order - 1; ++lag)
      fit.weights[lag] -= reflection * fits.back().weights[order - 2 - lag];
    fit.weights.push_back(reflection);
    fit.error *= (1 - reflection.square()).sqrt();
    fits.push_back(std::move(fit));
  }
  return fits;
}

/// Replaces y = L e by e and the prediction p by L' p, which leaves the sum of their products as it was.
void move_colour_to_prediction(MatrixF& predicted, MatrixF& observed) {
  // One lag cannot describe scanner noise, which has a slow part and a white one.
  const Index most = std::clamp<Index>(observed.rows() / 8, 1, 10);
  const std::vector<Autoregression> fits = autoregressions(observed, most);
  for (Index row = observed.rows() - 1; row >= 0; --row) {
    const Autoregression& fit = fits[std::min(row, most)];
    for (Index lag = 1; lag <= std::ssize(fit.weights); ++lag) {
      observed.row(row).array() -= fit.weights[lag - 1] * observed.row(row - lag).array();
      predicted.row(row - lag).array() += fit.weights[lag - 1] * predicted.row(row).array();
    }
    if (row >= most) continue;
    observed.row(row).array() *= fits.back().error / fit.error;
    predicted.row(row).array() *= fit.error / fits.back().error;
  }
}

/// Row a * blocks + b holds the products of block a of one series with block b of the other.
MatrixF block_products(ConstMatrixRefF one, ConstMatrixRefF other, Index blocks, Index length) {
  MatrixF products = MatrixF::Zero(blocks * blocks, one.cols());
  for (Index pair = 0; pair < products.rows(); ++pair)
    for (Index step = 0; step < length; ++step)
      products.row(pair) +=
          one.row(pair / blocks * length + step).cwiseProduct(other.row(pair % blocks * length + step));
  return products;
}

}  // namespace

VectorF column_correlations(MatrixF predicted, MatrixF observed) {
  centre_and_scale(predicted);
  centre_columns(observed);
  const Row spread = column_dots(predicted, predicted);
  const Row r = column_dots(predicted, observed) / (spread * column_dots(observed, observed)).sqrt();
  const double rounding = 1e-11 * static_cast<double>(predicted.rows());
  return (spread > rounding).select(r, not_a_number).cast<float>().transpose();
}

VectorF mean_over_folds(std::span<const VectorF> fold_r) {
  VectorF sum = VectorF::Zero(fold_r.front().size());
  for (const VectorF& r : fold_r) sum += r.array().isNaN().select(0.0F, r).matrix();
  return sum / static_cast<float>(fold_r.size());
}

MatrixF shares_of(ConstMatrixRefF split) {
  const Eigen::ArrayXf whole = split.rowwise().sum();
  return split.array().colwise() / (whole > 0).select(whole, not_a_number_f);
}

MatrixF split_r_squared(std::span<const MatrixF> parts, ConstMatrixRefF observed) {
  MatrixF target = 2 * observed;
  for (const MatrixF& part : parts) target -= part;
  centre_columns(target);  // Z-scoring took the responses' mean away, so a part's mean is no error.
  const Row total = column_dots(observed, observed);
  MatrixF split(observed.cols(), parts.size());
  for (Index part = 0; part < split.cols(); ++part)
    split.col(part) = (column_dots(parts[part], target) / total).cast<float>().transpose();
  return split;
}

BlockShuffles::BlockShuffles(Index samples, Index shuffles, std::uint64_t seed)
    // Ten samples a block, unless that gives under 8 blocks or over 32.
    : block_length_(std::max(std::min<Index>(10, samples / 8), divide_up(samples, 32))) {
  ensure(samples >= fewest_samples, "enough samples to shuffle");
  const Index blocks = samples / block_length_;
  pairings_.resize(shuffles, blocks);
  for (Index shuffle = 0; shuffle < shuffles; ++shuffle) {
    const std::vector<Index> order = Random(seed, "prediction blocks", shuffle).permutation(blocks);
    for (Index block = 0; block < blocks; ++block)
      pairings_(shuffle, block) = static_cast<std::uint16_t>(block * blocks + order[block]);
  }
}

VectorF BlockShuffles::p_values(MatrixF predicted, MatrixF observed) const {
  const RowF missing = 0 * observed.row(0).array();
  centre_and_scale(predicted);
  centre_columns(observed);
  move_colour_to_prediction(predicted, observed);
  const Index blocks = pairings_.cols();
  const MatrixF products = block_products(predicted, observed, blocks, block_length_);
  // Summed in the kernel's order, so that a shuffle that changes nothing ties exactly.
  RowF unshuffled = RowF::Zero(products.cols());
  for (Index block = 0; block < blocks; ++block) unshuffled += products.row(block * blocks + block).array();
  RowF counts(products.cols());
  count_reaching(strided(products), strided(pairings_), unshuffled.data(), counts.data());
  const auto p_of = [&](float count) {
    return static_cast<float>(stats::permutation_p(count, pairings_.rows(), false));
  };
  return (counts.unaryExpr(p_of) + missing).transpose();
}

}  // namespace semcortex::encoding
