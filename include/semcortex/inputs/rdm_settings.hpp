#pragma once

#include "semcortex/inputs/comparison.hpp"
#include "semcortex/inputs/models.hpp"

namespace semcortex::inputs {

/// --distance, --noise and --comparison.
struct RdmSettings {
  rsa::Distance distance = rsa::Distance::correlation;
  std::optional<rsa::Noise> noise;
  rsa::Comparison comparison = rsa::Comparison::spearman;

  void define(cli::Options& options);

  /// Refuses what cannot go together, given whether --partial is set.
  void check(bool partial) const;

  [[nodiscard]] rsa::Noise chosen_noise() const { return noise.value_or(rsa::default_noise(distance)); }
};

}  // namespace semcortex::inputs
