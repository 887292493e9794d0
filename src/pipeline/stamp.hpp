#pragma once

#include "pipeline/plan.hpp"

// A stamp sums up a task's words and the sizes and dates of its files. One that still matches spares a job.
// If it does not, the task runs, and the command tells by its digests whether there is anything to do.
namespace semcortex::pipeline {

/// Of the words and the files that they name. Take it before the task runs.
std::string stamp_before(const Step& step, const Task& task);

/// Of the result and the inputs that it lists. Empty if they cannot all be vouched for.
std::string stamp_after(const Step& step, const Task& task);

bool is_finished(const Plan& plan, const Step& step, const Task& task);

}  // namespace semcortex::pipeline
