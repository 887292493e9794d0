#include "rsa/kendall_table.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "rsa/inversions_kernel.hpp"

namespace semcortex::rsa {
namespace {

/// A series of mid-ranks as whole numbers below its length, which keep its order and ties.
struct WholeRanks {
  void set(std::span<const float> ranks, std::span<const std::uint32_t> kept) {
    const double middle = static_cast<double>(kept.size() - 1) / 2;
    const bool defined = !std::isnan(ranks.front());
    keys.resize(kept.size());
    counts.assign(kept.size(), 0);
    std::int64_t tied = 0;
    for (std::size_t at = 0; at < kept.size(); ++at) {
      keys[at] = defined ? static_cast<std::uint32_t>(ranks[kept[at]] + middle) : 0;
      tied += counts[keys[at]]++;
    }
    const Index pairs = std::ssize(kept) * (std::ssize(kept) - 1) / 2;
    untied = defined ? static_cast<double>(pairs - tied) : not_a_number;
  }

  std::vector<std::uint32_t> keys;
  std::vector<std::uint32_t> counts;  ///< Of each key.
  double untied = 0;                  ///< Pairs of places.
};

/// A brain's places, by rank.
struct RankOrder {
  explicit RankOrder(WholeRanks& ranks) : places(ranks.keys.size()) {
    Index first = 0;
    for (std::uint32_t& count : ranks.counts) {
      if (count > 1) ties.push_back({0, first, count});
      first += std::exchange(count, static_cast<std::uint32_t>(first));
    }
    for (std::uint32_t at = 0; at < places.size(); ++at) places[ranks.counts[ranks.keys[at]]++] = at;
    backwards.assign(places.rbegin(), places.rend());
  }

  /// Twice the inversions that a model has in this order, but a tie in the brain counts half, whichever way
  /// it lies.
  template <class Key>
  Inversions doubled_inversions(const Key* tile, Key* work) const {
    Inversions doubled = count_inversions(tile, places, work);
    for (std::int64_t& count : doubled) count *= 2;
    for (const Block& tie : ties) {
      const Inversions one_way =
          count_inversions(tile, std::span(places).subspan(tie.first, tie.count), work);
      const Inversions other_way =
          count_inversions(tile, std::span(backwards).last(tie.end()).first(tie.count), work);
      for (Index lane = 0; lane < inversion_lanes; ++lane) doubled[lane] += other_way[lane] - one_way[lane];
    }
    return doubled;
  }

  std::vector<std::uint32_t> places;
  std::vector<std::uint32_t> backwards;
  std::vector<Block> ties;
};

template <class Key>
void fill_kendall_table(ConstMatrixRefF brains, ConstMatrixRefF models, std::span<const std::uint32_t> kept,
                        bool allow_for_ties, MatrixRefF out) {
  const Index count = std::ssize(kept);
  MatrixOf<Key> tiles =
      MatrixOf<Key>::Zero(divide_up(models.rows(), inversion_lanes), count * inversion_lanes);
  Vector untied(models.rows());
  WholeRanks ranks;
  for (Index model = 0; model < models.rows(); ++model) {
    ranks.set(row_of(models, model), kept);
    untied[model] = ranks.untied;
    Key* lane = &tiles(model / inversion_lanes, model % inversion_lanes);
    for (Index at = 0; at < count; ++at) lane[at * inversion_lanes] = static_cast<Key>(2 * ranks.keys[at]);
  }
  std::vector<Key> work(tiles.cols());
  for (Index brain = 0; brain < brains.rows(); ++brain) {
    ranks.set(row_of(brains, brain), kept);
    out.row(brain).setConstant(not_a_number);
    if (std::isnan(ranks.untied)) continue;
    const RankOrder order(ranks);
    for (Index tile = 0; tile < tiles.rows(); ++tile) {
      const Inversions doubled = order.doubled_inversions(&tiles(tile, 0), work.data());
      const Block own = block_at(tile, inversion_lanes, models.rows());
      for (Index model = own.first; model < own.end(); ++model) {
        const double most = allow_for_ties ? std::sqrt(ranks.untied * untied[model])
                                           : static_cast<double>(count * (count - 1)) / 2;
        out(brain, model) =
            static_cast<float>((untied[model] - static_cast<double>(doubled[model - own.first])) / most);
      }
    }
  }
}

}  // namespace

void kendall_table(ConstMatrixRefF brains, ConstMatrixRefF models, std::span<const std::uint32_t> kept,
                   bool allow_for_ties, MatrixRefF out) {
  const auto fill =
      kept.size() <= 1U << 15 ? fill_kendall_table<std::uint16_t> : fill_kendall_table<std::uint32_t>;
  fill(brains, models, kept, allow_for_ties, out);
}

}  // namespace semcortex::rsa
