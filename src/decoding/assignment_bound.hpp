#pragma once

#include <array>

#include "semcortex/decoding/exact.hpp"

namespace semcortex::decoding {

using SmallRow = std::array<double, most_exact_items>;
using SmallSquare = std::array<SmallRow, most_exact_items>;

/// The dual of a linear assignment problem: row[i] + column[j] >= profit[i][j] everywhere, so that no
/// assignment earns more than `total`, the sum of the prices.
struct Prices {
  SmallRow row{};
  SmallRow column{};
  double total = 0;
};

/// Finds prices for the first `size` rows and columns by the Hungarian method, starting from whatever
/// `prices.column` holds. Stops once the total is below `enough`; otherwise it ends as the best profit.
void lower_prices(const SmallSquare& profit, Index size, double enough, Prices& prices);

}  // namespace semcortex::decoding
