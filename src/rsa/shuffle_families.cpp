#include "semcortex/rsa/shuffle_families.hpp"

#include "semcortex/core/random.hpp"

namespace semcortex::rsa {

ShuffleFamilies::ShuffleFamilies(const Shuffles& heads, bool related, std::uint64_t seed) : heads_(heads) {
  // With fewer conditions a family's members are too alike; with more, their sums overflow too soon to gain.
  constexpr Index fewest_conditions = 24;
  constexpr Index most_that_gain = 110;
  const Index conditions = heads.conditions();
  const bool pays =
      related && !heads.exhaustive() && conditions >= fewest_conditions && conditions <= most_that_gain;
  swaps_.assign(pays ? 4 : 1, sequence(conditions));
  const std::vector<Index> quartets = Random(seed, "quartets").permutation(conditions);
  for (Index member = 1; member < size(); ++member) {
    for (Index place = 0; place < conditions / 4 * 4; ++place)
      swaps_[member][quartets[place]] = quartets[place ^ member];
  }
}

void ShuffleFamilies::fill_head(Index family, std::span<Index> order) const {
  if (size() > 1 && family == 0) return std::iota(order.begin(), order.end(), Index{0});
  heads_.fill(family, order);
}

}  // namespace semcortex::rsa
