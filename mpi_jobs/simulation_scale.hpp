#pragma once

#include "semcortex/cli/values.hpp"

namespace semcortex {
enum class SimulationScale { demo, paper };
}

template <>
struct semcortex::cli::Choices<semcortex::SimulationScale> {
  static constexpr std::array names{"demo", "paper"};
};
