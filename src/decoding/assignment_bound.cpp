#include "decoding/assignment_bound.hpp"

#include <algorithm>

namespace semcortex::decoding {
namespace {

constexpr double endless = std::numeric_limits<double>::infinity();
constexpr int nobody = -1;
using SmallIndices = std::array<int, most_exact_items>;

/// Makes the prices feasible, with a tight entry in every column. That alone settles most nodes.
void fit_prices(const SmallSquare& profit, Index size, Prices& prices) {
  SmallRow column;
  column.fill(-endless);
  prices.total = 0;
  for (Index i = 0; i < size; ++i) {
    double price = -endless;
    for (Index j = 0; j < size; ++j) price = std::max(price, profit[i][j] - prices.column[j]);
    for (Index j = 0; j < size; ++j) column[j] = std::max(column[j], profit[i][j] - price);
    prices.row[i] = price;
    prices.total += price;
  }
  prices.column = column;
  for (Index j = 0; j < size; ++j) prices.total += column[j];
}

/// Gives row `start` a column along the cheapest chain of displacements. The total falls by that chain's
/// cost, so the chain is abandoned as soon as it costs enough.
void assign_row(const SmallSquare& profit, int size, int start, double enough, SmallIndices& owner,
                Prices& prices) {
  SmallRow cost;
  SmallIndices previous;
  SmallIndices columns;  // Those that the chain has reached come first.
  cost.fill(endless);
  std::iota(columns.begin(), columns.end(), 0);
  int reached = 0;
  int last = nobody;
  double spent = 0;
  for (int row = start; row != nobody && prices.total - spent >= enough; row = owner[last]) {
    const double base = spent + prices.row[row];
    int nearest = reached;
    spent = endless;
    for (int place = reached; place < size; ++place) {
      const int j = columns[place];
      const double through_row = base + prices.column[j] - profit[row][j];
      previous[j] = through_row < cost[j] ? last : previous[j];
      cost[j] = std::min(cost[j], through_row);
      nearest = cost[j] < spent ? place : nearest;
      spent = std::min(spent, cost[j]);
    }
    std::swap(columns[reached], columns[nearest]);
    last = columns[reached++];
  }
  prices.total -= spent;
  prices.row[start] -= spent;
  for (int place = 0; place + 1 < reached; ++place) {
    const int j = columns[place];
    prices.column[j] += spent - cost[j];
    prices.row[owner[j]] -= spent - cost[j];
  }
  if (prices.total < enough) return;
  for (int j = last; j != nobody; j = previous[j])
    owner[j] = previous[j] == nobody ? start : owner[previous[j]];
}

}  // namespace

void lower_prices(const SmallSquare& profit, Index size, double enough, Prices& prices) {
  fit_prices(profit, size, prices);
  SmallIndices owner;
  owner.fill(nobody);
  for (int row = 0; row < size && prices.total >= enough; ++row)
    assign_row(profit, static_cast<int>(size), row, enough, owner, prices);
}

}  // namespace semcortex::decoding
