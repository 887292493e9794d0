#pragma once

#include "semcortex/cli/options.hpp"

namespace semcortex::job {

/// The options that every command has.
struct CommonSettings {
  std::optional<io::Path> out;
  Index seed = 1;
  std::optional<io::Path> config;
  std::optional<std::string> preset;
  bool check = false;
  std::optional<cli::ByteCount> memory;
  std::optional<double> stop_after_seconds;
  bool force = false;
  bool no_report = false;

  void define(cli::Options& options);

  /// --memory, or else this rank's share of what Slurm granted or of the machine.
  [[nodiscard]] Index memory_budget(int ranks_on_node) const;
};

}  // namespace semcortex::job
