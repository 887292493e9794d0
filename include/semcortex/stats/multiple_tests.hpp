#pragma once

#include <span>

#include "semcortex/core/matrix.hpp"

namespace semcortex::stats {

/// Benjamini-Hochberg adjusted p-values. A NaN stays NaN and does not count as a test.
Vector fdr_q(std::span<const double> p);

/// For each observed value, how many values of the null are at least as large. NaN for a NaN.
Vector count_at_least(std::span<const double> observed, std::span<const double> null);

/// The p-value when `at_least` of `draws` draws reach the observed value. Random draws are joined by the
/// observed labelling; an exhaustive set holds it already.
inline double permutation_p(double at_least, Index draws, bool exhaustive) {
  const double own = exhaustive ? 0.0 : 1.0;
  return (at_least + own) / (static_cast<double>(draws) + own);
}

}  // namespace semcortex::stats
