#include "semcortex/rsa/comparer.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "rsa/kendall.hpp"
#include "semcortex/numeric/decompositions.hpp"
#include "semcortex/numeric/products.hpp"
#include "semcortex/rsa/pairs.hpp"

namespace semcortex::rsa {
namespace {

bool is_whitened(Comparison how) {
  return how == Comparison::whitened_pearson || how == Comparison::whitened_cosine;
}

Vector weights_of_pairs(Index conditions, std::span<const std::uint8_t> kept, std::span<const Index> copies) {
  Vector weights = Vector::Ones(pair_count(conditions));
  for (Index i = 0, pair = 0; i < std::ssize(copies); ++i)
    for (Index j = i + 1; j < conditions; ++j) weights[pair++] = static_cast<double>(copies[i] * copies[j]);
  for (Index pair = 0; pair < std::ssize(kept); ++pair)
    if (kept[pair] == 0) weights[pair] = 0;
  return weights;
}

}  // namespace

Comparer::Comparer(Comparison how, Index conditions, std::span<const std::uint8_t> kept,
                   std::span<const Index> copies)
    : how_(how),
      conditions_(conditions),
      weights_(weights_of_pairs(conditions, kept, copies)),
      root_weights_(weights_.cwiseSqrt()),
      total_weight_(weights_.sum()),
      alike_((weights_.array() == 1).all()),
      ranker_(1, conditions, kept) {
  if (is_whitened(how)) prepare_whitening(copies);
}

// With independent conditions the pairs have covariance 2 I + N N', where N marks each pair's two conditions.
// Its inverse root is proportional to I - N f(N' N) N', which needs a matrix only as large as the conditions.
void Comparer::prepare_whitening(std::span<const Index> copies) {
  Vector scale = Vector::Ones(conditions_);
  for (Index i = 0; i < std::ssize(copies); ++i) scale[i] = 1 / std::sqrt(static_cast<double>(copies[i]));
  Matrix overlap = square_form(values_of(weights_));
  overlap.diagonal() = Vector(overlap.rowwise().sum());
  const numeric::Spectrum spectrum =
      numeric::symmetric_spectrum(scale.asDiagonal() * overlap * scale.asDiagonal());
  const Vector shrinkage = spectrum.values.unaryExpr(
      [](double value) { return 1 / std::sqrt(2 + value + std::sqrt(4 + 2 * value)); });
  whitening_ = numeric::gram_of_columns(shrinkage.asDiagonal() * spectrum.vectors * scale.asDiagonal());
}

void Comparer::whiten(Vector& values) const {
  Vector sums = Vector::Zero(conditions_);
  for (Index i = 0, first = 0, count = conditions_ - 1; count > 0; ++i, first += count--) {
    const auto row = values.segment(first, count).cwiseProduct(weights_.segment(first, count));
    sums[i] += row.sum();
    sums.tail(count) += row;
  }
  const Vector effects = whitening_.lazyProduct(sums);
  for (Index i = 0, first = 0, count = conditions_ - 1; count > 0; ++i, first += count--)
    values.segment(first, count).array() -= effects.tail(count).array() + effects[i];
}

Vector Comparer::centred_ranks(std::span<const double> rdm) const {
  ranker_.set(0, rdm);
  if (std::isnan(ranker_.length(0))) return Vector::Constant(pairs(), not_a_number);
  const auto doubled = row_of(ranker_.ranks(), 0);
  Vector ranks(pairs());
  if (alike_) {
    for (Index pair = 0; pair < pairs(); ++pair) ranks[pair] = 0.5 * doubled[pair];
    return ranks;
  }
  // Doubled mid-ranks that differ do so by two or more, so halving them keeps them apart.
  const auto place = [&, offset = pairs()](Index pair) { return (doubled[pair] + offset) >> 1; };
  Vector at_place = Vector::Zero(pairs());
  for (Index pair = 0; pair < pairs(); ++pair) at_place[place(pair)] += weights_[pair];
  double below = -total_weight_ / 2;
  for (double& value : at_place) value = std::exchange(below, below + value) + value / 2;
  for (Index pair = 0; pair < pairs(); ++pair) ranks[pair] = weights_[pair] > 0 ? at_place[place(pair)] : 0.0;
  return ranks;
}

Vector Comparer::prepare_ranks(Vector ranks) const {
  if (!is_dot_product(how_)) return ranks;
  ranks.array() *= root_weights_.array();
  const double length_without_ties = std::sqrt((total_weight_ * total_weight_ - 1) * total_weight_ / 12);
  ranks *= 1 / (how_ == Comparison::rho_a ? length_without_ties : ranks.norm());
  return ranks;
}

Vector Comparer::prepare(std::span<const double> rdm) const {
  if (uses_ranks(how_)) return prepare_ranks(centred_ranks(rdm));
  Vector values = (weights_.array() > 0).select(as_vector(rdm), 0.0);
  const double raw_length = values.norm();
  if (how_ == Comparison::pearson || how_ == Comparison::whitened_pearson)
    values.array() -= values.dot(weights_) / total_weight_;
  if (is_whitened(how_)) whiten(values);
  values.array() *= root_weights_.array();
  // Centring a constant leaves rounding, which is not to be scaled up.
  const double length = values.norm();
  values *= length > 1e-12 * raw_length ? 1 / length : not_a_number;
  return values;
}

double Comparer::compare(const Vector& prepared, const Vector& other_prepared) const {
  if (is_dot_product(how_)) return std::clamp(prepared.dot(other_prepared), -1.0, 1.0);
  const VectorF ranks = prepared.cast<float>();
  const VectorF other_ranks = other_prepared.cast<float>();
  return KendallCounter(values_of(ranks), weights_).tau(values_of(other_ranks), how_ == Comparison::tau_b);
}

void Comparer::compare_rows(ConstMatrixRefF brains, ConstMatrixRefF models, MatrixRefF out) const {
  if (is_dot_product(how_)) return numeric::multiply(brains, models, out, {.transpose_b = true});
  for (Index brain = 0; brain < brains.rows(); ++brain) {
    KendallCounter counter(row_of(brains, brain), weights_);
    for (Index model = 0; model < models.rows(); ++model)
      out(brain, model) = static_cast<float>(counter.tau(row_of(models, model), how_ == Comparison::tau_b));
  }
}

}  // namespace semcortex::rsa
