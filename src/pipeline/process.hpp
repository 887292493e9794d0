#pragma once

#include <functional>
#include <string_view>

#include "pipeline/plan.hpp"

namespace semcortex::pipeline {

struct Ended {
  int exit = 0;        ///< 128 + the signal's number if it was killed
  std::string output;  ///< with its standard error

  /// The error that semcortex printed, or else the last lines.
  [[nodiscard]] std::string complaint() const;
};

/// Runs a program from the PATH, without a shell. `echo` gets its output as it comes.
Ended run_process(Words words, const std::function<void(std::string_view)>& echo = {});

/// Its trimmed output. Throws std::runtime_error with its complaint if it fails.
std::string output_of(const Words& words);

/// From now on SIGUSR1 and SIGTERM are noted, and reach as SIGUSR1 any process that is run with an echo.
void relay_stop_signals();
bool asked_to_stop();

/// As a shell must be given them.
std::string typed(const Words& words);

}  // namespace semcortex::pipeline
