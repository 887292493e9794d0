#pragma once

#include <optional>
#include <string>
#include <vector>

namespace semcortex::job {

/// The text asked for by --help, --version, `reference` or `completion`; nothing if `words` ask for a job.
/// `command` is the known command that they start with, or empty.
std::optional<std::string> manual_page(const std::string& command, const std::vector<std::string>& words);

}  // namespace semcortex::job
