#include "rsa/shuffled_models.hpp"

#include "rsa/shuffle_kernel.hpp"

namespace semcortex::rsa {

Index ShuffledModels::capacity(Index models, const ShuffleFamilies& families,
                               const PairOrbits& orbits) const {
  constexpr Index fewest_to_repay_a_panel = 192;
  const Index family_bytes = models * families.size() * orbits.length() * Index{sizeof(std::int16_t)};
  return std::max(round_up(fewest_to_repay_a_panel / models + 1, shuffle_tile), room_ / family_bytes);
}

void ShuffledModels::prepare(const RankedRdms& models, const std::vector<Index>& chosen,
                             const ShuffleFamilies& families, Block range, const PairOrbits& orbits) {
  if (chosen == chosen_ && range.first == range_.first && range.count == range_.count) return;
  chosen_ = chosen;
  range_ = range;
  members_ = families.size();
  height_ = round_up(range.count, shuffle_tile);
  rows_.setZero(std::ssize(chosen) * members_ * height_, orbits.length());
  // Without families the usual stretch is the worst case's, and with few conditions it is most of the whole.
  const bool measured = members_ > 1 && 4 * orbits.usual_stretch() < orbits.length();
  stretches_.setConstant(std::ssize(chosen), range.count, std::numeric_limits<double>::infinity());
  std::vector<std::int16_t> head(models.ranks().cols() + 1);
  for (Index place = 0; place < std::ssize(chosen); ++place) {
    ModelShuffler<std::int16_t> shuffler(models, chosen[place], families);
    for (Index row = 0; row < range.count; ++row) {
      shuffler.fill(range.first + row, head.data());
      orbits.transform(head.data(), false, &rows_(place * members_ * height_ + row, 0),
                       height_ * rows_.cols());
      if (!measured) continue;
      double& longest = stretches_(place, row) = 0;
      for (Index member = 0; member < members_; ++member)
        longest = std::max(longest, orbits.longest_stretch(rows(place, member, range.first + row)));
    }
  }
}

}  // namespace semcortex::rsa
