#include "semcortex/rsa/comparer.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "rsa/kendall.hpp"
#include "rsa/kendall_table.hpp"
#include "semcortex/core/error.hpp"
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
      kept_pairs_(sequence<std::uint32_t>(pairs())) {
  std::erase_if(kept_pairs_, [&](std::uint32_t pair) { return weights_[pair] == 0; });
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
  const std::span<const ValueSorter::Entry> sorted = sorter_.sorted(rdm, kept_pairs_);
  if (sorted.empty() || sorted.front().value == sorted.back().value)
    return Vector::Constant(pairs(), not_a_number);
  Vector ranks = Vector::Zero(pairs());
  double below = -total_weight_ / 2;
  for (auto first = sorted.begin(), end = first; first != sorted.end();) {
    double tied = weights_[first->place];
    for (++end; end != sorted.end() && end->value == first->value; ++end) tied += weights_[end->place];
    for (; first != end; ++first) ranks[first->place] = below + tied / 2;
    below += tied;
  }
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
  ensure(total_weight_ == static_cast<double>(kept_pairs_.size()),
         "no copies of conditions in a table of Kendall's tau");
  kendall_table(brains, models, kept_pairs_, how_ == Comparison::tau_b, out);
}

}  // namespace semcortex::rsa
