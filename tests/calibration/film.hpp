#pragma once

#include "semcortex/core/random.hpp"
#include "semcortex/encoding/design.hpp"

namespace semcortex::calibration {

/// Noise over time: an AR(1) series, of which a share of the variance is white instead.
struct Colour {
  double persistence = 0.5;
  double white_share = 0;
};

/// Samples x voxels of a square patch, correlated in space and in time, and z-scored as `encode` does it.
MatrixF scanner_noise(Index samples, Index side, Colour colour, Random& random);

/// Features of unequal variance that are correlated with each other and change slowly.
struct Film {
  static constexpr std::array<Index, 2> delays{2, 3};
  static constexpr double penalty = 300;

  Film(Index samples, Index test_samples, Random& random, Index feature_count = 16);

  encoding::Runs runs;
  encoding::Runs test_runs;
  Matrix features;  ///< Of the training samples.
  encoding::Design design;
};

}  // namespace semcortex::calibration
