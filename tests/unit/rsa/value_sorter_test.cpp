#include "semcortex/rsa/value_sorter.hpp"

#include <gtest/gtest.h>

#include <cmath>

#include "semcortex/core/random.hpp"

namespace semcortex::rsa {

TEST(ValueSorter, SortsValuesHoweverTheyAreSpread) {
  Random random(0, "values");
  const std::vector<std::function<double()>> spreads{
      [&] { return random.normal(); },
      [&] { return std::exp(40 * random.normal()); },
      [&] { return 1e-44 * random.normal(); },
      [&] { return static_cast<double>(random.below(3)); },
      [&] { return random.below(9) == 0 ? -INFINITY : random.uniform(); },
      [] { return 1.0; }};
  ValueSorter sorter;
  for (const auto& spread : spreads)
    for (const Index count : {1, 9000, 20, 500}) {
      std::vector<double> values(count + 1, NAN);
      std::generate_n(values.begin(), count, spread);
      std::vector<float> expected(values.begin(), values.end() - 1);
      std::ranges::sort(expected);
      std::vector<float> found;
      for (const auto& [value, place] : sorter.sorted(values, sequence<std::uint32_t>(count)))
        found.push_back(value == static_cast<float>(std::exchange(values[place], NAN)) ? value : NAN);
      EXPECT_EQ(found, expected);
      EXPECT_TRUE(sorter.sorted(values, sequence<std::uint32_t>(count + 1)).empty());
    }
}

}  // namespace semcortex::rsa
