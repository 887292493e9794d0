#pragma once

#include <span>

namespace semcortex::stats {

/// NaN if either side is constant or holds a NaN.
double pearson(std::span<const double> x, std::span<const double> y);

/// Pearson's r of mid-ranks.
double spearman(std::span<const double> x, std::span<const double> y);

}  // namespace semcortex::stats
