#include "semcortex/core/random.hpp"

#include <array>
#include <cmath>

#include "semcortex/core/digest.hpp"

namespace semcortex {

Random::Random(std::uint64_t seed, std::string_view purpose, Index item) {
  const std::array key{seed, digest(purpose), static_cast<std::uint64_t>(item)};
  state_ = digest(std::as_bytes(std::span(key)));
}

// Marsaglia's polar method, which gives two draws at a time.
double Random::normal() {
  if (spare_normal_) return *std::exchange(spare_normal_, std::nullopt);
  while (true) {
    const double x = 2 * uniform() - 1;
    const double y = 2 * uniform() - 1;
    const double square = x * x + y * y;
    if (square >= 1 || square == 0) continue;
    const double scale = std::sqrt(-2 * std::log(square) / square);
    spare_normal_ = y * scale;
    return x * scale;
  }
}

std::vector<Index> Random::permutation(Index count) {
  std::vector<Index> order = sequence(count);
  shuffle(std::span(order));
  return order;
}

}  // namespace semcortex
