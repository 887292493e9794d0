#include "rsa/pair_orbits.hpp"

#include <cmath>

#include "semcortex/rsa/pairs.hpp"

namespace semcortex::rsa {
namespace {

void sum_and_difference(std::int16_t* __restrict a, std::int16_t* __restrict b, Index count) {
  for (Index i = 0; i < count; ++i) {
    const auto sum = static_cast<std::int16_t>(a[i] + b[i]);
    b[i] = static_cast<std::int16_t>(a[i] - b[i]);
    a[i] = sum;
  }
}

}  // namespace

PairOrbits::PairOrbits(const ShuffleFamilies& families) : members_(families.size()) {
  const Index pairs = pair_count(families.heads().conditions());
  const Vector numbers = Vector::LinSpaced(pairs, 0, static_cast<double>(pairs - 1)).array().round();
  std::vector<Vector> moved;
  for (Index member = 0; member < members_; ++member)
    moved.push_back(relabelled(values_of(numbers), families.swap(member)));
  std::vector<Index> leaders = sequence(pairs);
  std::erase_if(leaders, [&](Index pair) {
    return std::ranges::any_of(moved, [&](const Vector& to) { return to[pair] < numbers[pair]; });
  });

  length_ = round_up(std::ssize(leaders), 2);
  usual_stretch_ = std::max<Index>(1, (Index{1} << 30) / (members_ * pairs * pairs));
  pairs_.assign(members_ * length_, static_cast<std::int32_t>(pairs));
  std::vector<bool> placed(pairs);
  for (Index member = 0; member < members_; ++member) {
    for (Index group = 0; group < std::ssize(leaders); ++group) {
      const auto pair = static_cast<std::int32_t>(moved[member][leaders[group]]);
      pairs_[member * length_ + group] = pair;
      if (placed[pair]) repeated_.push_back(member * length_ + group);
      placed[pair] = true;
    }
  }
}

double PairOrbits::longest_stretch(const std::int16_t* values) const {
  Index most = 0;
  for (Index first = 0; first < length_; first += 2 * usual_stretch_) {
    Index square = 0;
    for (const std::int16_t value : std::span(values + first, std::min(2 * usual_stretch_, length_ - first)))
      square += value * value;
    most = std::max(most, square);
  }
  return std::sqrt(static_cast<double>(most));
}

void PairOrbits::transform(const std::int16_t* ranks, bool drop_repeats, std::int16_t* out,
                           Index stride) const {
  if (members_ == 1) {
    std::copy_n(ranks, length_, out);
    return;
  }
  for (Index member = 0; member < members_; ++member) {
    const std::int32_t* const pairs = &pairs_[member * length_];
    for (Index group = 0; group < length_; ++group) out[member * stride + group] = ranks[pairs[group]];
  }
  if (drop_repeats) {
    for (const Index place : repeated_) out[place / length_ * stride + place % length_] = 0;
  }
  for (const auto& [a, b] : {std::pair{0, 1}, {2, 3}, {0, 2}, {1, 3}})
    sum_and_difference(out + a * stride, out + b * stride, length_);
}

}  // namespace semcortex::rsa
