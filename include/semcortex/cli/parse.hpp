#pragma once

#include "semcortex/cli/options.hpp"

namespace semcortex::cli {

struct Commands {
  std::string running;
  std::vector<std::string> known;
};

/// Assigns the options from the preset, then the config file, then `words`, each overriding the last. The
/// config file may have a section for each command. Throws InputError for an unknown, repeated, missing or
/// out-of-range option.
void parse(Options& options, const Commands& commands, const std::vector<std::string>& words);

}  // namespace semcortex::cli
