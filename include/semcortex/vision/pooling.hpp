#pragma once

#include <functional>
#include <span>

#include "semcortex/core/matrix.hpp"

namespace semcortex::vision {

/// Writes the vector of one picture, given its number.
using VectorSource = std::function<void(Index, std::span<float>)>;

/// Sums the vectors of a concept's pictures, each scaled so that its absolute values add up to 1.
/// A picture's typicality is the cosine between its vector and the sum of the others, or NaN if either is
/// zero. It is left out of that sum because a sparse vector would mostly be compared with itself.
void pool_concept(const VectorSource& vector_of, Block images, std::span<double> sum,
                  std::span<double> typicality);

struct Extremes {
  Index most = 0;
  Index least = 0;
};

/// The places of the highest and lowest values, NaN aside. Both are 0 if there is no number.
Extremes extremes_of(std::span<const double> typicality);

/// The places of the `count` highest frequencies, the first among equals.
std::vector<Index> most_frequent(const Vector& frequencies, Index count);

/// The picture in which `words` make up the largest share of the whole. Vectors hold `length` counts.
Index richest_image(const VectorSource& vector_of, Index length, Block images, std::span<const Index> words);

}  // namespace semcortex::vision
