#pragma once

#include <functional>
#include <span>

#include "semcortex/core/matrix.hpp"

namespace semcortex::vision {

/// Writes the vector of one picture, given its number.
using VectorSource = std::function<void(Index, std::span<float>)>;

/// Sums the vectors of a concept's pictures, each scaled so that its absolute values add up to 1.
void pool_concept(const VectorSource& vector_of, Block images, std::span<double> sum);

/// The cosine between a picture's vector and the sum of the others of its concept, or NaN if either is zero.
/// It is left out of that sum because a sparse vector would mostly be compared with itself.
double typicality_of(const VectorF& vector, std::span<const double> concept_sum);

struct Extremes {
  Index most = 0;
  Index least = 0;
};

/// The places of the highest and lowest values, NaN aside. Both are 0 if there is no number.
Extremes extremes_of(std::span<const double> typicality);

/// The places of the `count` highest frequencies, the first among equals.
std::vector<Index> most_frequent(const Vector& frequencies, Index count);

/// The share of a picture's counts that `words` make up.
double share_of_words(const VectorF& counts, std::span<const Index> words);

}  // namespace semcortex::vision
