#pragma once

#include "semcortex/cli/options.hpp"

namespace semcortex::cli {

/// For a terminal. Call these before parsing, while the variables still hold the defaults.
std::string help_text(const Options& options);

/// A Markdown table.
std::string reference_text(const Options& options);

/// The options' names with their dashes, joined by spaces.
std::string option_names(const Options& options);

/// `word` as a POSIX shell must be given it.
std::string shell_quoted(const std::string& word);

}  // namespace semcortex::cli
