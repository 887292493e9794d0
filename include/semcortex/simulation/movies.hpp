#pragma once

#include <cstdint>

#include "semcortex/encoding/runs.hpp"
#include "semcortex/features/indicators.hpp"

namespace semcortex::simulation {

struct MovieSizes {
  Index categories = 0;
  Index runs = 0;
  Index run_samples = 0;
  Index test_samples = 0;
};

inline constexpr double movie_tr_seconds = 2;

/// Motion is in large units, so that the penalty spares it. Shrunk, it would leave its part to the
/// categories that go with it, and they would form a fifth shared dimension.
inline constexpr double motion_unit = 30;

/// Each matrix has one row a sample.
struct MovieFeatures {
  encoding::Runs runs;
  std::vector<features::TimedLabel>
      labels;         ///< Timed from the first run's start, and numbered as in WordNet.
  Matrix labelled;    ///< The labels alone.
  Matrix categories;  ///< The labels and their ancestors.
  Matrix motion;      ///< One column, which is larger while something travels.
};

/// Clips of 10 to 20 s, labelled each second with a few categories from related parts of WordNet.
struct Movies {
  features::Hierarchy categories;  ///< In the order of the columns.
  MovieFeatures train;
  MovieFeatures test;
};

/// The labels within one run, timed from its start.
std::vector<features::TimedLabel> labels_in(const MovieFeatures& movie, const Block& run);

Movies simulate_movies(const features::Hierarchy& wordnet, const MovieSizes& sizes, std::uint64_t seed);

}  // namespace semcortex::simulation
