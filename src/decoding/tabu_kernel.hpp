#pragma once

#include <span>
#include <vector>

#include "semcortex/core/index.hpp"

namespace semcortex::decoding {

/// Rows are padded to a multiple of this many floats, the widest vector that the kernels use.
inline constexpr Index swap_row_multiple = 16;

/// What the search knows about every swap of two items' labels. Each table has `size` rows of `stride`.
struct SwapTables {
  Index size = 0;
  Index stride = 0;
  float* fit = nullptr;      ///< (i, j): what item i would score against the others with item j's label.
  float* gain = nullptr;     ///< (i, j), j < i: the change in score from that swap. Minus infinity elsewhere.
  float* free_at = nullptr;  ///< (i, j), j < i: the step from which that swap is no longer tabu.
};

struct Swap {
  Index first = 0;
  Index second = 0;
};

/// Adds a b' to `fit`, and takes (a_i - a_j)(b_i - b_j) from each gain: one model's share of a swap's effect.
void spread_swap(const SwapTables& tables, const float* a, const float* b);

/// The swap of largest gain among those that are free at `step`. A tabu swap is taken if it gains more than
/// `record_gain`, or if no other is left.
Swap best_swap(const SwapTables& tables, float step, float record_gain);

}  // namespace semcortex::decoding
