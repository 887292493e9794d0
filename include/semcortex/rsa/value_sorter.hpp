#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace semcortex::rsa {

/// Sorts dissimilarities by dealing them into buckets of equal width. For values that are spread as
/// measurements are, that takes linear time, and much less of it than a vectorised quicksort does.
class ValueSorter {
 public:
  struct Entry {
    float value;
    std::uint32_t place;
  };

  /// The values at `places`, rounded to float32, in ascending order until the next call. Empty if one is NaN.
  std::span<const Entry> sorted(std::span<const double> values, std::span<const std::uint32_t> places);

 private:
  bool deal(std::span<const std::uint32_t> places);
  void sort_crowded_buckets();

  std::vector<float> values_;
  std::vector<std::int32_t> buckets_;
  std::vector<std::uint32_t> ends_;
  std::vector<Entry> entries_;
};

}  // namespace semcortex::rsa
