#pragma once

#include "semcortex/cli/values.hpp"
#include "semcortex/features/weighting.hpp"

template <>
struct semcortex::cli::Choices<semcortex::features::Weighting> {
  static constexpr std::array names{"none", "ppmi", "lmi"};
};
