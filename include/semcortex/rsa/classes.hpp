#pragma once

#include <span>

#include "semcortex/core/matrix.hpp"

// `class_of` numbers each condition's class from 0, or is -1 for a condition in none. No class is empty.
namespace semcortex::rsa {

/// Classes x features, from conditions x features.
Matrix class_means(ConstMatrixRef features, std::span<const Index> class_of);

/// The same for responses stored as voxels x (runs x conditions), run by run.
MatrixF class_responses(ConstMatrixRefF responses, std::span<const Index> class_of);

/// For a model or brain known only by its RDM: the mean dissimilarity between the members of two classes.
Vector class_rdm(std::span<const double> rdm, std::span<const Index> class_of);

/// Blocks for shuffling the classes themselves: in each, no class has 1.5 times the items of another. The
/// mean of fewer items lies further from the rest, in brain and model alike, which free shuffles would take
/// for a fit.
std::vector<Index> blocks_of_like_size(std::span<const Index> class_of);

}  // namespace semcortex::rsa
