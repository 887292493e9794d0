#include <hwy/contrib/sort/vqsort.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#include "semcortex/brain/clusters.hpp"
#include "semcortex/core/error.hpp"

namespace semcortex::brain {

/// Lowers the threshold past one node at a time, highest first. Each such step begins, enlarges or joins
/// clusters, and the cluster that it leaves keeps its size until the step that next touches it. So a node's
/// score is a sum of exact pieces along a chain of steps.
class Tfce::Flood {
 public:
  Flood(const Adjacency& adjacency, Signs signs, double extent_power)
      : adjacency_(&adjacency),
        signs_(signs),
        extent_power_(extent_power),
        keys_(adjacency.nodes() + 1),
        steps_(adjacency.nodes() + 1),
        basin_of_node_(adjacency.nodes()),
        parents_(adjacency.nodes() + 1),
        last_steps_(adjacency.nodes() + 1) {}

  /// Calls `take(node, score)` for each node of a sign that is asked for.
  template <class Take>
  void score(std::span<const float> map, Take take) {
    ensure(std::ssize(map) == adjacency_->nodes(), "a value for each node");
    for (const float sign : {1.0F, -1.0F}) {
      if (sign < 0 && signs_ == Signs::positive) break;
      sort(map, sign);
      descend();
      integrate([&](Id node, double sum) { take(node, sign * sum); });
    }
  }

 private:
  using Id = std::uint32_t;

  /// The basin of a node that is still below the threshold. Real ones, one for each peak, count from 1.
  static constexpr Id dry = 0;

  struct Step {
    double size = 0;  ///< Of the cluster that it leaves. `integrate` replaces it by the node's score.
    float height = 0;
    Id next = 0;
  };

  /// Positive floats are ordered as their bits are, so height and node make one integer key.
  void sort(std::span<const float> map, float sign) {
    constexpr float highest = std::numeric_limits<float>::max();
    Id count = 0;
    for (Id node = 0; node < map.size(); ++node) {
      const float height = sign * map[node];
      keys_[count] = std::uint64_t{std::bit_cast<Id>(std::min(height, highest))} << 32 | node;
      count += height > 0 ? 1 : 0;
    }
    count_ = count;
    sorter_(keys_.data(), count, hwy::SortDescending());
  }

  void descend() {
    std::ranges::fill(basin_of_node_, dry);
    basins_ = 0;
    steps_[count_] = {};  // Every chain ends here, at height zero.
    for (Id step = 0; step < count_; ++step) {
      const auto node = static_cast<Id>(keys_[step]);
      steps_[step] = {adjacency_->weight(node), std::bit_cast<float>(static_cast<Id>(keys_[step] >> 32)),
                      count_};
      const Id basin = join(adjacency_->neighbours(node), step);
      basin_of_node_[node] = basin;
      last_steps_[basin] = step;
    }
  }

  /// Most nodes touch one cluster alone, which is found out with no branch for each neighbour.
  Id join(std::span<const std::int32_t> neighbours, Id step) {
    Id highest = dry;
    Id below_lowest = dry - 1;  // Wraps round, so that dry neighbours lose both contests.
    for (const std::int32_t neighbour : neighbours) {
      const Id basin = parents_[basin_of_node_[neighbour]];
      highest = std::max(highest, basin);
      below_lowest = std::min(below_lowest, basin - 1);
    }
    if (highest == dry) {
      ++basins_;
      return parents_[basins_] = basins_;
    }
    const Id kept = root(below_lowest + 1);
    absorb(kept, step);
    if (highest != below_lowest + 1) merge(neighbours, kept, step);
    return kept;
  }

  void merge(std::span<const std::int32_t> neighbours, Id kept, Id step) {
    for (const std::int32_t neighbour : neighbours) {
      const Id basin = basin_of_node_[neighbour];
      const Id other = root(basin);
      if (other == dry) continue;
      if (other != kept) absorb(other, step);
      parents_[other] = parents_[basin] = kept;
    }
  }

  void absorb(Id basin, Id step) {
    Step& last = steps_[last_steps_[basin]];
    last.next = step;
    steps_[step].size += last.size;
  }

  Id root(Id basin) {
    while (parents_[basin] != basin) basin = parents_[basin] = parents_[parents_[basin]];
    return basin;
  }

  [[nodiscard]] double extent(double size) const {
    if (extent_power_ == 0.5) return std::sqrt(size);
    return extent_power_ == 1 ? size : std::pow(size, extent_power_);
  }

  template <class Take>
  void integrate(Take take) {
    const auto cube = [](double height) { return height * height * height; };
    for (Id step = count_; step-- > 0;) {
      Step& own = steps_[step];
      const Step& next = steps_[own.next];
      own.size = next.size + extent(own.size) * (cube(own.height) - cube(next.height)) * (1.0 / 3);
      take(static_cast<Id>(keys_[step]), own.size);
    }
  }

  const Adjacency* adjacency_;
  Signs signs_;
  double extent_power_;
  hwy::Sorter sorter_;
  std::vector<std::uint64_t> keys_;
  std::vector<Step> steps_;
  std::vector<Id> basin_of_node_;
  std::vector<Id> parents_;
  std::vector<Id> last_steps_;
  Id count_ = 0;
  Id basins_ = 0;
};

Tfce::Tfce(const Adjacency& adjacency, Signs signs, double extent_power)
    : flood_(std::make_unique<Flood>(adjacency, signs, extent_power)) {}
Tfce::Tfce(Tfce&&) noexcept = default;
Tfce& Tfce::operator=(Tfce&&) noexcept = default;
Tfce::~Tfce() = default;

std::vector<float> Tfce::enhanced(std::span<const float> map) {
  std::vector<float> scores(map.size());
  flood_->score(map, [&](Index node, double score) { scores[node] = static_cast<float>(score); });
  return scores;
}

float Tfce::largest(std::span<const float> map) {
  double most = 0;
  flood_->score(map, [&](Index /*node*/, double score) { most = std::max(most, std::abs(score)); });
  return static_cast<float>(most);
}

}  // namespace semcortex::brain
