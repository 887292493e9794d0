#pragma once

#include <span>

#include "semcortex/core/matrix.hpp"

namespace semcortex::numeric {

/// Ranks from 1, tied values sharing the mean of their places. A value within `tolerance` of the next
/// smaller one ties with it, so that rounding noise is not ranked. No value may be NaN.
Vector mid_ranks(std::span<const double> values, double tolerance = 0.0);

}  // namespace semcortex::numeric
