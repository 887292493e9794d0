#pragma once

#include <cstdint>

#include "semcortex/core/index.hpp"

namespace semcortex::rsa {

/// Shuffled models are multiplied so many at a time, and a batch must be a multiple of it.
inline constexpr Index shuffle_tile = 4;

/// The number of brains in a panel on this CPU.
Index panel_width();

/// A step is two neighbouring pairs of conditions. `models` is rows x steps x 2, `panel` is steps x
/// panel_width x 2, and `sums` gets rows x panel_width. The sum over `stretch` steps must fit 32 bits.
void multiply_panel(const std::int16_t* models, Index rows, const std::int16_t* panel, Index steps,
                    Index stretch, double* sums);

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
