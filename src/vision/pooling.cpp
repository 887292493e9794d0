#include "semcortex/vision/pooling.hpp"

#include <algorithm>
#include <cmath>

#include "semcortex/vision/sites.hpp"

namespace semcortex::vision {

void pool_concept(const VectorSource& vector_of, Block images, std::span<double> sum,
                  std::span<double> typicality) {
  Eigen::Map<Vector> total(sum.data(), std::ssize(sum));
  VectorF raw(total.size());
  Vector scaled(total.size());
  const auto load = [&](Index image) {
    vector_of(images.first + image, values_of(raw));
    scaled = raw.cast<double>();
    if (const double mass = scaled.lpNorm<1>(); mass > 0) scaled *= 1 / mass;
  };
  total.setZero();
  for (Index image = 0; image < images.count; ++image) {
    load(image);
    total += scaled;
  }
  for (Index image = 0; image < images.count; ++image) {
    load(image);
    const double lengths = scaled.norm() * (total - scaled).norm();
    typicality[image] = lengths > 0 ? scaled.dot(total - scaled) / lengths : not_a_number;
  }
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

Index richest_image(const VectorSource& vector_of, Index length, Block images, std::span<const Index> words) {
  VectorF counts(length);
  const auto whole = counts.tail(length / region_count);
  std::vector<double> shares(images.count);
  for (Index image = 0; image < images.count; ++image) {
    vector_of(images.first + image, values_of(counts));
    for (const Index word : words) shares[image] += whole[word] / whole.sum();
  }
  return images.first + extremes_of(shares).most;
}

}  // namespace semcortex::vision
