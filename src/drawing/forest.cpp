#include "semcortex/drawing/forest.hpp"

#include <array>
#include <cmath>
#include <numeric>

// Lengths here are in units that give each node an area of 1.
namespace semcortex::drawing {
namespace {

using Spot = std::array<double, 2>;

/// Cuts a rectangle again and again, until each node has a cell. That untangles the trees, which forces alone
/// would take thousands of steps to do.
class Partition {
 public:
  Partition(const Forest& forest, const std::vector<Index>& sizes, Spot extent)
      : sizes_(sizes), children_(sizes.size()), spots_(sizes.size()) {
    std::vector<Index> nodes = sequence(std::ssize(sizes));
    std::ranges::stable_sort(nodes, {}, [&](Index node) { return sizes[node]; });
    std::vector<Share> roots;
    for (const Index node : nodes)
      (forest.parents[node] == no_parent ? roots : children_[forest.parents[node]])
          .push_back({node, sizes[node]});
    std::ranges::stable_sort(
        roots, {}, [&](const Share& root) { return std::pair(forest.groups[root.node], -root.nodes); });
    divide(roots, {{0, 0}, extent}, {0, extent[1] / 2});
  }

  [[nodiscard]] const std::vector<Spot>& spots() const { return spots_; }

 private:
  /// A whole subtree, or its root alone.
  struct Share {
    Index node;
    Index nodes;
  };

  struct Cell {
    Spot low;
    Spot high;

    [[nodiscard]] Spot centre() const { return {(low[0] + high[0]) / 2, (low[1] + high[1]) / 2}; }
  };

  void fill(const Share& share, const Cell& cell, Spot towards) {
    spots_[share.node] = cell.centre();
    if (share.nodes == 1) return;
    std::vector<Share> parts{{share.node, 1}};
    parts.insert(parts.end(), children_[share.node].begin(), children_[share.node].end());
    divide(parts, cell, towards);
  }

  /// The first shares go on the side nearer `towards`, which keeps a node near its parent.
  void divide(std::span<const Share> shares, const Cell& cell, Spot towards) {
    if (shares.size() == 1) return fill(shares[0], cell, towards);
    Index all = 0;
    for (const Share& share : shares) all += share.nodes;
    std::size_t count = 1;
    Index first = shares[0].nodes;
    while (count + 1 < shares.size() && 2 * first + shares[count].nodes < all) first += shares[count++].nodes;

    const std::size_t axis = cell.high[1] - cell.low[1] > cell.high[0] - cell.low[0] ? 1 : 0;
    const double length =
        (cell.high[axis] - cell.low[axis]) * static_cast<double>(first) / static_cast<double>(all);
    Cell near = cell;
    Cell far = cell;
    if (towards[axis] > cell.centre()[axis])
      near.low[axis] = far.high[axis] = cell.high[axis] - length;
    else
      near.high[axis] = far.low[axis] = cell.low[axis] + length;
    divide(shares.first(count), near, towards);
    const bool holds_parent = shares[0].nodes < sizes_[shares[0].node];
    divide(shares.subspan(count), far, holds_parent ? near.centre() : towards);
  }

  const std::vector<Index>& sizes_;
  std::vector<std::vector<Share>> children_;
  std::vector<Spot> spots_;
};

/// Links pull, near neighbours push, and a rounded frame holds everything in.
class Relaxation {
 public:
  Relaxation(const Forest& forest, const std::vector<Index>& sizes, std::vector<Spot> spots, Spot extent)
      : parents_(forest.parents),
        extent_(extent),
        spots_(std::move(spots)),
        speeds_(spots_.size()),
        masses_(spots_.size(), 1) {
    for (std::size_t node = 0; node < spots_.size(); ++node) {
      stiffness_.push_back(pull / std::sqrt(std::sqrt(static_cast<double>(sizes[node]))));
      if (parents_[node] == no_parent) continue;
      masses_[node] += pull;
      masses_[parents_[node]] += pull;
    }
  }

  std::vector<Spot> run() {
    constexpr int steps = 80;
    for (int step = 0; step < steps; ++step) {
      if (step % 4 == 0) find_neighbours();
      forces_.assign(spots_.size(), {});
      push_neighbours();
      pull_links();
      move(0.02 + 0.6 * (steps - step) / steps);
    }
    return spots_;
  }

 private:
  static constexpr double pull = 0.55;
  static constexpr double reach = 2.6;
  static constexpr double contact = 0.72;

  [[nodiscard]] Spot between(Index from, Index to) const {
    return {spots_[to][0] - spots_[from][0], spots_[to][1] - spots_[from][1]};
  }
  static double squared(Spot step) { return step[0] * step[0] + step[1] * step[1]; }

  void attract(Index one, Index other, Spot step, double strength) {
    for (const std::size_t axis : {0, 1}) {
      forces_[one][axis] += strength * step[axis];
      forces_[other][axis] -= strength * step[axis];
    }
  }

  /// Sorted by strip and then by height, a node's neighbours are a short run of its own strip and the next.
  void find_neighbours() {
    using Key = std::tuple<double, double, Index>;
    std::vector<Key> keys;
    for (const Spot& spot : spots_) keys.emplace_back(std::floor(spot[0] / reach), spot[1], std::ssize(keys));
    std::ranges::sort(keys);
    neighbours_.clear();
    auto beside = keys.begin();
    for (auto key = keys.begin(); key != keys.end(); ++key) {
      const auto [strip, height, node] = *key;
      while (beside != keys.end() && *beside < Key{strip + 1, height - reach, 0}) ++beside;
      for (auto [other, last] : {std::pair(key + 1, strip), std::pair(beside, strip + 1)})
        for (; other != keys.end() && *other < Key{last, height + reach, 0}; ++other)
          if (squared(between(node, std::get<2>(*other))) < reach * reach)
            neighbours_.push_back({node, std::get<2>(*other)});
    }
  }

  void push_neighbours() {
    for (const auto& [one, other] : neighbours_) {
      const Spot step = between(one, other);
      const double square = squared(step) + 1e-3;
      const double touch = square < contact * contact ? contact / std::sqrt(square) - 1 : 0;
      attract(one, other, step, -0.12 * std::max(0.0, 1 / square - 1 / (reach * reach)) - 0.5 * touch);
    }
  }

  void pull_links() {
    for (Index node = 0; node < std::ssize(spots_); ++node) {
      if (parents_[node] == no_parent) continue;
      const Spot step = between(node, parents_[node]);
      attract(node, parents_[node], step, stiffness_[node] / std::max(1.0, std::sqrt(squared(step)) / 2));
    }
  }

  [[nodiscard]] Spot frame_force(Spot spot) const {
    const Spot out{2 * spot[0] / extent_[0] - 1, 2 * spot[1] / extent_[1] - 1};
    const double radius = std::sqrt(std::sqrt(squared({out[0] * out[0], out[1] * out[1]})));
    const double strength = radius > 0.9 ? 6 * (0.9 - radius) / (radius * radius * radius) : 0;
    return {strength * out[0] * out[0] * out[0], strength * out[1] * out[1] * out[1]};
  }

  void move(double fastest) {
    for (std::size_t node = 0; node < spots_.size(); ++node) {
      Spot& speed = speeds_[node];
      const Spot frame = frame_force(spots_[node]);
      for (const std::size_t axis : {0, 1})
        speed[axis] = 0.75 * speed[axis] + 0.6 * (forces_[node][axis] + frame[axis]) / masses_[node];
      const double kept = std::min(1.0, fastest / std::sqrt(squared(speed) + 1e-18));
      for (const std::size_t axis : {0, 1}) spots_[node][axis] += speed[axis] *= kept;
    }
  }

  const std::vector<Index>& parents_;
  Spot extent_;
  std::vector<Spot> spots_;
  std::vector<Spot> speeds_;
  std::vector<Spot> forces_;
  std::vector<double> masses_;
  std::vector<double> stiffness_;
  std::vector<std::array<Index, 2>> neighbours_;
};

/// Keeping their proportions, and centred.
std::vector<Point> fitted_within(const std::vector<Spot>& spots, double width, double height) {
  const auto [left, right] = std::ranges::minmax(spots, {}, [](Spot spot) { return spot[0]; });
  const auto [top, bottom] = std::ranges::minmax(spots, {}, [](Spot spot) { return spot[1]; });
  const double scale = std::min(width / (right[0] - left[0] + 1), height / (bottom[1] - top[1] + 1));
  std::vector<Point> points;
  for (const Spot& spot : spots)
    points.push_back({width / 2 + scale * (spot[0] - (left[0] + right[0]) / 2),
                      height / 2 + scale * (spot[1] - (top[1] + bottom[1]) / 2)});
  return points;
}

}  // namespace

std::vector<Index> subtree_sizes(const Forest& forest) {
  std::vector<Index> sizes(forest.parents.size());
  for (Index node = 0; node < std::ssize(sizes); ++node)
    for (Index above = node; above != no_parent; above = forest.parents[above]) ++sizes[above];
  return sizes;
}

std::vector<Point> lay_out(const Forest& forest, double width, double height) {
  if (forest.parents.empty()) return {};
  const std::vector<Index> sizes = subtree_sizes(forest);
  const double unit = std::sqrt(width * height / static_cast<double>(sizes.size()));
  const Spot extent{width / unit, height / unit};
  return fitted_within(Relaxation(forest, sizes, Partition(forest, sizes, extent).spots(), extent).run(),
                       width, height);
}

}  // namespace semcortex::drawing
