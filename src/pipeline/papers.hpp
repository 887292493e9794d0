#pragma once

#include "pipeline/planner.hpp"

namespace semcortex::pipeline {

/// Throws InputError if `paper` has no pipeline, or the config does not fit it.
std::vector<Step> steps_of(const std::string& paper, Config& config, const Scope& scope);

}  // namespace semcortex::pipeline
