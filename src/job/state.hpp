#pragma once

#include "job/common_settings.hpp"
#include "job/output_folder.hpp"
#include "semcortex/job/job.hpp"
#include "semcortex/parallel/runner.hpp"

namespace semcortex::job {

struct Job::State {
  const parallel::World& world;
  const cli::Options& options;
  const CommonSettings& common;
  parallel::Clock::time_point start;
  Fingerprint fingerprint;

  std::set<io::Path> inputs = {};
  std::vector<std::pair<std::string, std::string>> earlier_digests = {};  ///< see Job::inputs_of
  std::optional<std::string> borrowed_command_line = {};                  ///< see Job::stand_in_for
  Json sizes = Json::object();
  std::vector<std::string> warnings = {};
  io::Path out = {};
  bool extending = false;
  std::optional<parallel::Runner> runner = {};

  // The master's alone.
  std::optional<OutputFolder> folder = {};
  bool published = false;
};

/// How this run went. It is kept out of result.h5, which is the same however the work was split.
Json run_record(const Job::State& state);

/// Writes a result with its provenance and summary, and installs it. The master's alone.
void publish_result(Job::State& state, const std::function<void(Result&)>& write,
                    const parallel::StageRows* adopted);

}  // namespace semcortex::job
