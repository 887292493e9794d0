#include "rsa/kendall.hpp"

#include <algorithm>
#include <cmath>

namespace semcortex::rsa {

KendallCounter::KendallCounter(std::span<const float> ranks, const Vector& weights)
    : total_(std::llround(weights.sum())), middle_(static_cast<float>(total_ - 1) / 2), at_key_(total_) {
  if (std::isnan(ranks.front())) return;
  for (std::uint32_t position = 0; position < ranks.size(); ++position)
    if (weights[position] > 0)
      entries_.push_back({key_of(ranks[position]), position, static_cast<std::int32_t>(weights[position])});
  std::sort(entries_.begin(), entries_.end(), [](const Entry& a, const Entry& b) { return a.key < b.key; });
  for (const Entry& entry : entries_) at_key_[entry.key] += entry.weight;
  for (const std::int64_t weight : at_key_) tied_ += weight * weight;
  for (Index keys = total_; keys > 1; keys = divide_up(keys, digits))
    levels_.emplace_back(round_up(keys, digits));
}

std::int64_t KendallCounter::weight_below(std::uint32_t key) const {
  std::int64_t sum = 0;
  for (const std::vector<std::int32_t>& level : levels_) {
    sum += level[key];
    key >>= digit_bits;
  }
  return sum;
}

void KendallCounter::insert(std::uint32_t key, std::int32_t weight) {
  at_key_[key] += weight;
  for (std::vector<std::int32_t>& level : levels_) {
    std::int32_t* node = &level[key & ~(digits - 1)];
    const auto digit = static_cast<int>(key % digits);
#pragma GCC unroll 1  // Left as a loop, it is vectorised.
    for (int child = 0; child < static_cast<int>(digits); ++child) node[child] += child > digit ? weight : 0;
    key >>= digit_bits;
  }
}

double KendallCounter::tau(std::span<const float> other_ranks, bool allow_for_ties) {
  if (entries_.empty() || std::isnan(other_ranks.front())) return not_a_number;
  for (std::vector<std::int32_t>& level : levels_) std::fill(level.begin(), level.end(), 0);
  std::fill(at_key_.begin(), at_key_.end(), 0);
  std::int64_t surplus = 0;  // Concordant less discordant.
  std::int64_t inserted = 0;
  for (auto first = entries_.begin(), end = first; first != entries_.end();) {
    for (; end != entries_.end() && end->key == first->key; ++end) {
      const std::uint32_t key = key_of(other_ranks[end->position]);
      surplus += end->weight * (2 * weight_below(key) + at_key_[key] - inserted);
    }
    for (; first != end; ++first) {
      insert(key_of(other_ranks[first->position]), first->weight);
      inserted += first->weight;
    }
  }
  const auto untied = [&](std::int64_t tied) { return static_cast<double>(total_ * total_ - tied) / 2; };
  if (!allow_for_ties) return static_cast<double>(surplus) / untied(total_);
  std::int64_t other_tied = 0;
  for (const std::int64_t weight : at_key_) other_tied += weight * weight;
  return static_cast<double>(surplus) / std::sqrt(untied(tied_) * untied(other_tied));
}

}  // namespace semcortex::rsa
