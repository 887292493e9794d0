#pragma once

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <limits>
#include <span>
#include <vector>

#include "semcortex/core/error.hpp"
#include "semcortex/core/index.hpp"

namespace semcortex::parallel {

using Bytes = std::vector<std::byte>;

/// What a stage gathers over all its blocks. Each rank adds to its own copy inside `compute`, and the runner
/// checkpoints and merges the copies, so the content must not depend on the order of additions.
class Tally {
 public:
  virtual ~Tally() = default;

  virtual void clear() = 0;
  [[nodiscard]] virtual Bytes save() const = 0;

  /// Adds in what another copy saved.
  virtual void absorb(std::span<const std::byte> saved) = 0;
};

/// An array merged element by element. `Rule` has the empty value and the merge.
template <class T, class Rule>
class ArrayTally : public Tally {
 public:
  explicit ArrayTally(Index size) : values_(size, Rule::empty) {}

  [[nodiscard]] std::span<T> values() { return values_; }
  [[nodiscard]] std::span<const T> values() const { return values_; }

  void clear() override { std::fill(values_.begin(), values_.end(), Rule::empty); }

  [[nodiscard]] Bytes save() const override {
    const auto bytes = std::as_bytes(values());
    return {bytes.begin(), bytes.end()};
  }

  void absorb(std::span<const std::byte> saved) override {
    ensure(saved.size() == values().size_bytes(), "tallies of one size");
    for (std::size_t i = 0; i < values_.size(); ++i) {
      T other;
      std::memcpy(&other, saved.data() + i * sizeof(T), sizeof(T));
      values_[i] = Rule::merge(values_[i], other);
    }
  }

 private:
  std::vector<T> values_;
};

template <class T>
struct Adding {
  static_assert(std::is_integral_v<T>, "A floating-point sum depends on its order: use row_per_block.");
  static constexpr T empty = 0;
  static T merge(T a, T b) { return a + b; }
};

template <class T>
struct KeepingLargest {
  static constexpr T empty = std::numeric_limits<T>::lowest();
  static T merge(T a, T b) { return std::max(a, b); }
};

template <class T>
using Sums = ArrayTally<T, Adding<T>>;
template <class T>
using Maxima = ArrayTally<T, KeepingLargest<T>>;

}  // namespace semcortex::parallel
