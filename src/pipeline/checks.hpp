#pragma once

#include "pipeline/plan.hpp"

namespace semcortex::pipeline {

/// What can be told before a step's inputs are made. Throws InputError for a bad option, a missing file that
/// no step makes, or, without --force, a result of other settings in the way.
void check_settings(const Plan& plan, const Step& step);

/// Runs the pending tasks with --check. Throws InputError with the command's own message.
Needs measure_needs(const Plan& plan, const Step& step);

}  // namespace semcortex::pipeline
