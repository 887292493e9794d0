#include "job/common_settings.hpp"

#include <unistd.h>

#include <cstdlib>

namespace semcortex::job {
namespace {

Index environment_count(const char* name) {
  const char* const text = std::getenv(name);
  return text == nullptr ? 0 : to_integer(text).value_or(0);
}

}  // namespace

void CommonSettings::define(cli::Options& options) {
  options.execution("out", out, "The folder for the result. Run the same command again to resume it.")
      .shown_as("DIR");
  options.analysis("seed", seed, "Fixes every random draw.").at_least(0);
  options.execution("config", config, "The same options as an INI file. The command line wins.");
  options.execution("preset", preset, "A paper's literal settings, where the defaults differ.")
      .shown_as("anderson2015|huth2012");
  options.execution("check", check,
                    "Validate the settings and input headers, print sizes and needs, and compute nothing.");
  options.execution("memory", memory,
                    "The budget of each rank, such as 4G. By default it comes from Slurm or the machine.");
  options.execution("stop-after", stop_after_seconds, "Stop cleanly after this time, as on SIGUSR1.")
      .at_least(0)
      .at_most(1e9)
      .shown_as("SECONDS");
  options.execution("force", force,
                    "Replace a result or checkpoint that was made with other settings or inputs.");
  options.execution("no-report", no_report,
                    "Write no report.html or figures. semcortex report can draw them later.");
  // A pipeline passes its preset to every step, including those that have nothing to change.
  for (const char* paper : {"anderson2015", "huth2012"}) {
    if (!options.presets().contains(paper)) options.preset(paper, {});
  }
}

Index CommonSettings::memory_budget(int ranks_on_node) const {
  if (memory) return memory->bytes;
  const Index per_node = environment_count("SLURM_MEM_PER_NODE") << 20;
  const Index by_cpus = environment_count("SLURM_MEM_PER_CPU") * environment_count("SLURM_CPUS_ON_NODE")
                        << 20;
  const Index machine = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGE_SIZE);
  return (per_node > 0 ? per_node : by_cpus > 0 ? by_cpus : machine) / ranks_on_node;
}

}  // namespace semcortex::job
