#pragma once

#include <cstdint>

#include "semcortex/core/index.hpp"

namespace semcortex::rsa {

/// Shuffled models are multiplied a few at a time, so their rows and sums need room up to a multiple of this.
inline constexpr Index shuffle_tile = 12;

/// The number of brains in a panel on this CPU.
Index panel_width();

/// A step is two neighbouring pairs of conditions.
struct PanelProduct {
  const std::int16_t* models;  ///< rows x steps x 2
  Index rows;
  const std::int16_t* panel;  ///< steps x panel_width x 2
  Index steps;
  Index stretch;  ///< the steps are cut into stretches so long, in which any sum must fit 32 bits
  double* sums;   ///< gets rows x panel_width
  Index sums_stride;
};

void multiply_panel(const PanelProduct& product);

/// Undoes the Hadamard transform of PairOrbits, in `sums` (families x 4 x panel_width).
void combine_families(double* sums, Index families);

/// Per brain, for a multiple of panel_width brains. An undefined brain has a NaN `inverse_length`.
struct BrainScores {
  const double* observed;
  const double* inverse_length;
  double* at_least;
  Index count;
};

/// Counts the `sums` (rows x brains) that reach the observed one, and raises each row's `largest` to its
/// greatest sum times inverse length.
void score_sums(const double* sums, Index rows, BrainScores brains, double* largest);

}  // namespace semcortex::rsa
