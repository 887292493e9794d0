#pragma once

#include <memory>
#include <string>
#include <vector>

#include "semcortex/cli/options.hpp"

namespace semcortex::job {

/// What the help, the reference and the completion know of a command.
struct Topic {
  std::string name;
  std::string arguments;  ///< those before the options
  std::string summary;
  std::shared_ptr<const cli::Options> options;
  bool takes_common_options = false;
};

/// For commands that are not jobs. A job's topic comes from its Registration.
std::vector<Topic>& other_topics();

}  // namespace semcortex::job
