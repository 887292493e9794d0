#pragma once

#include <optional>
#include <string>
#include <vector>

#include "semcortex/job/topic.hpp"

namespace semcortex::pipeline {

/// Runs `semcortex submit`, or one of the two commands that its Slurm jobs call, and returns the exit code.
/// Nothing if `words` are another command, or ask for help. These launch ranks, so they must come before MPI
/// starts.
std::optional<int> run_if_asked(const std::vector<std::string>& words);

job::Topic submit_topic();

}  // namespace semcortex::pipeline
