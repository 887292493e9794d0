#pragma once

#include <span>

#include "semcortex/core/index.hpp"

namespace semcortex::stats {

/// The exact chance that a random permutation sends at least `matches` items into their own class.
/// With classes of one item each, that is the upper tail of the number of fixed points.
double chance_of_matches(std::span<const Index> class_sizes, Index matches);

}  // namespace semcortex::stats
