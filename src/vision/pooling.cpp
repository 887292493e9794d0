#include "semcortex/vision/pooling.hpp"

#include <algorithm>
#include <cmath>

#include "semcortex/vision/sites.hpp"

namespace semcortex::vision {
namespace {

double scale_to_unit_mass(const VectorF& vector) {
  constexpr Index lanes = 8;  // Independent sums, which a single one would wait for.
  Eigen::Array<double, 1, lanes> sums = Eigen::Array<double, 1, lanes>::Zero();
  Index at = 0;
  for (; at + lanes <= vector.size(); at += lanes)
    sums += vector.segment<lanes>(at).array().abs().cast<double>();
  const double mass = sums.sum() + vector.tail(vector.size() - at).cast<double>().lpNorm<1>();
  return mass > 0 ? 1 / mass : 0;
}

}  // namespace

void pool_concept(const VectorSource& vector_of, Block images, std::span<double> sum) {
  std::ranges::fill(sum, 0.0);
  VectorF vector(std::ssize(sum));
  for (Index image = images.first; image < images.end(); ++image) {
    vector_of(image, values_of(vector));
    const double scale = scale_to_unit_mass(vector);
    for (Index at = 0; at < vector.size(); ++at) sum[at] += scale * vector[at];
  }
}

double typicality_of(const VectorF& vector, std::span<const double> concept_sum) {
  const Vector scaled = vector.cast<double>() * scale_to_unit_mass(vector);
  const auto others = Eigen::Map<const Vector>(concept_sum.data(), scaled.size()) - scaled;
  const double lengths = scaled.norm() * others.norm();
  return lengths > 0 ? scaled.dot(others) / lengths : not_a_number;
}

Extremes extremes_of(std::span<const double> typicality) {
  Extremes extremes;
  for (Index image = 0; image < std::ssize(typicality); ++image) {
    if (std::isnan(typicality[image])) continue;
    if (!(typicality[image] <= typicality[extremes.most])) extremes.most = image;
    if (!(typicality[image] >= typicality[extremes.least])) extremes.least = image;
  }
  return extremes;
}

std::vector<Index> most_frequent(const Vector& frequencies, Index count) {
  std::vector<Index> order = sequence(frequencies.size());
  count = std::min(count, frequencies.size());
  std::ranges::partial_sort(order, order.begin() + count, {},
                            [&](Index at) { return std::pair(-frequencies[at], at); });
  order.resize(count);
  return order;
}

double share_of_words(const VectorF& counts, std::span<const Index> words) {
  const auto whole = counts.tail(counts.size() / region_count);
  double share = 0;
  for (const Index word : words) share += whole[word] / whole.sum();
  return share;
}

}  // namespace semcortex::vision
