#pragma once

#include <optional>
#include <string>
#include <vector>

namespace semcortex::pipeline {

/// Runs `semcortex submit`, or one of the two commands that its Slurm jobs call, and returns the exit code.
/// Nothing if `words` are another command. These launch ranks, so they must come before MPI starts.
std::optional<int> run_if_asked(const std::vector<std::string>& words);

}  // namespace semcortex::pipeline
