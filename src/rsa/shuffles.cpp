#include "semcortex/rsa/shuffles.hpp"

#include <map>
#include <utility>

#include "semcortex/core/random.hpp"

namespace semcortex::rsa {

Shuffles::Shuffles(Index conditions, Index wanted, std::uint64_t seed, std::span<const Index> blocks)
    : conditions_(conditions), seed_(seed), count_(wanted) {
  std::map<Index, std::vector<Index>> members;
  for (Index condition = 0; condition < conditions; ++condition) {
    members[blocks.empty() ? 0 : blocks[condition]].push_back(condition);
  }
  double orders = 1;
  for (auto& [block, conditions_in_block] : members) {
    for (std::size_t size = 2; size <= conditions_in_block.size(); ++size)
      orders *= static_cast<double>(size);
    blocks_.push_back(std::move(conditions_in_block));
  }
  exhaustive_ = orders <= static_cast<double>(wanted);
  if (exhaustive_) count_ = static_cast<Index>(orders);
}

// Fisher-Yates, whose choices are random draws or the mixed-radix digits of the shuffle's number.
void Shuffles::fill(Index shuffle, std::span<Index> order) const {
  std::iota(order.begin(), order.end(), Index{0});
  Random random(seed_, "label shuffles", shuffle);
  Index digits = shuffle;
  for (const std::vector<Index>& block : blocks_) {
    for (Index size = std::ssize(block); size > 1; --size) {
      const Index back = exhaustive_ ? std::exchange(digits, digits / size) % size : random.below(size);
      std::swap(order[block[size - 1]], order[block[size - 1 - back]]);
    }
  }
}

SignFlips::SignFlips(Index subjects, Index wanted, std::uint64_t seed)
    : seed_(seed),
      exhaustive_(subjects < 62 && (Index{1} << subjects) <= wanted),
      count_(exhaustive_ ? Index{1} << subjects : wanted) {}

void SignFlips::fill(Index flip, std::span<double> signs) const {
  Random random(seed_, "sign flips", flip);
  for (std::size_t subject = 0; subject < signs.size(); ++subject) {
    const Index bit = exhaustive_ ? (flip >> subject) & 1 : random.below(2);
    signs[subject] = bit == 0 ? 1.0 : -1.0;
  }
}

}  // namespace semcortex::rsa
