#include "semcortex/vision/mixture.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "semcortex/core/error.hpp"
#include "semcortex/numeric/products.hpp"

namespace semcortex::vision {
namespace {

using Row = Eigen::Array<float, 1, descriptor_length>;

/// Components this much less probable than the best, in natural logarithms, get no share.
constexpr float negligible_log_ratio = -14;
constexpr float least_count = 1e-3F;

Row as_floats(const Descriptor& descriptor) {
  Row row;
  std::ranges::copy(descriptor, row.data());
  return row;
}

auto first_moments(auto& table, Index word) {
  return table.row(word).template segment<descriptor_length>(1).array();
}
auto second_moments(auto& table, Index word) {
  return table.row(word).template tail<descriptor_length>().array();
}

/// Returns the log of the summed densities.
double leading_shares(std::span<const float> log_densities, float highest, std::vector<Word>& close,
                      Shares& shares) {
  close.clear();
  for (Word word = 0; word < std::ssize(log_densities); ++word)
    if (log_densities[word] - highest > negligible_log_ratio) close.push_back(word);
  const Index kept = std::min(most_shares, std::ssize(close));
  std::ranges::partial_sort(close, close.begin() + kept, {},
                            [&](Word word) { return std::pair(-log_densities[word], word); });
  shares = {};
  float total = 0;
  for (Index place = 0; place < kept; ++place) {
    shares.words[place] = close[place];
    total += shares.probabilities[place] = std::exp(log_densities[close[place]] - highest);
  }
  for (float& probability : shares.probabilities) probability /= total;
  return highest + std::log(total);
}

}  // namespace

Mixture::Mixture(MatrixF table)
    : table_(std::move(table)), coefficients_(2 * descriptor_length, size()), constants_(size()) {
  for (Index word = 0; word < size(); ++word) {
    if (!table_.row(word).allFinite() || weight(word) <= 0 || variance(word).minCoeff() < 1e-2F ||
        mean(word).abs().maxCoeff() > 256)
      throw InputError(
          "row {} is not a Gaussian over descriptors\n  It needs a positive weight, means from 0 to 255 and "
          "variances of 0.01 or more.",
          word + 1);
    coefficients_.col(word).head<descriptor_length>() = (mean(word) / variance(word)).transpose();
    coefficients_.col(word).tail<descriptor_length>() = (-0.5F / variance(word)).transpose();
    const Row terms =
        mean(word).square() / variance(word) + (2 * std::numbers::pi_v<float> * variance(word)).log();
    constants_[word] = std::log(weight(word)) - static_cast<float>(terms.cast<double>().sum() / 2);
  }
}

Mixture Mixture::around(const Codebook& codebook, double mean_squared_distance) {
  const float variance =
      std::max(least_variance, static_cast<float>(mean_squared_distance / descriptor_length));
  MatrixF table = MatrixF::Constant(std::ssize(codebook), table_columns, variance);
  table.col(0).setConstant(1 / static_cast<float>(codebook.size()));
  for (Index word = 0; word < table.rows(); ++word) first_moments(table, word) = as_floats(codebook[word]);
  return Mixture(std::move(table));
}

double Mixture::share_out(Descriptors descriptors, std::span<Shares> shares) const {
  constexpr Index at_once = 256;
  MatrixF powers(at_once, 2 * descriptor_length);
  MatrixF log_densities(at_once, size());
  std::vector<Word> close;
  double total = 0;
  for (Index first = 0; first < std::ssize(descriptors); first += at_once) {
    const Index count = std::min(at_once, std::ssize(descriptors) - first);
    for (Index row = 0; row < count; ++row) {
      const Row values = as_floats(descriptors[first + row]);
      powers.row(row) << values, values.square();
      log_densities.row(row) = constants_;
    }
    numeric::multiply(powers.topRows(count), coefficients_, log_densities.topRows(count), {.keep = 1});
    for (Index row = 0; row < count; ++row)
      total += leading_shares(row_of(log_densities, row), log_densities.row(row).maxCoeff(), close,
                              shares[first + row]);
  }
  return total;
}

Mixture Mixture::refitted(const Sample& sample, std::span<const Shares> shares) const {
  Moments moments(*this);
  for (Index number = 0; number < sample.size(); ++number) moments.add(sample[number], shares[number]);
  MatrixF table = table_;
  for (Index word = 0; word < size(); ++word) {
    const float count = moments.sums()(word, 0);
    table(word, 0) = std::max(count, least_count) / static_cast<float>(sample.size());
    if (count < least_count) continue;
    const Row shift = first_moments(moments.sums(), word) / count;
    first_moments(table, word) += shift;
    second_moments(table, word) =
        (second_moments(moments.sums(), word) / count - shift.square()).max(least_variance);
  }
  return Mixture(std::move(table));
}

Moments::Moments(const Mixture& mixture)
    : mixture_(&mixture), sums_(MatrixF::Zero(mixture.size(), Mixture::table_columns)) {}

void Moments::add(const Descriptor& descriptor, const Shares& shares) {
  const Row values = as_floats(descriptor);
  for (Index place = 0; place < most_shares && shares.probabilities[place] > 0; ++place) {
    const Word word = shares.words[place];
    const float probability = shares.probabilities[place];
    const auto offset = values - mixture_->mean(word);
    sums_(word, 0) += probability;
    first_moments(sums_, word) += probability * offset;
    second_moments(sums_, word) += probability * offset.square();
  }
}

MatrixF Moments::fisher_vector() const {
  const Index words = mixture_->size();
  MatrixF gradients(2 * words, descriptor_length);
  for (Index word = 0; word < words; ++word) {
    const float weight = mixture_->weight(word);
    const Row variance = mixture_->variance(word);
    gradients.row(word) = first_moments(sums_, word) / (weight * variance).sqrt();
    gradients.row(words + word) =
        (second_moments(sums_, word) / variance - sums_(word, 0)) / std::sqrt(2 * weight);
  }
  gradients = gradients.array().sign() * gradients.array().abs().sqrt();
  gradients.normalize();
  return gradients;
}

}  // namespace semcortex::vision
