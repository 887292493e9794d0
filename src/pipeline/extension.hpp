#pragma once

#include "pipeline/plan.hpp"

// When shards extend a finished searchlight, their merger takes its place. A copy of it is kept among the
// shards, so that submitting again gives the same steps and finds them finished.
namespace semcortex::pipeline {

io::Path earlier_result(const io::Path& out);

/// How many shuffles the shards may leave out, if the whole searchlight were run as `task`.
Index reusable_shuffles(const io::Path& out, const Task& task);

/// Makes the copy that the plan's merger will read, or removes one that is out of date.
void keep_earlier_result(const Plan& plan);

}  // namespace semcortex::pipeline
