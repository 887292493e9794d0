#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>

#include "semcortex/cli/options.hpp"
#include "semcortex/job/job.hpp"

namespace semcortex::job {

/// One command of the program. Its members are its settings.
class Command {
 public:
  virtual ~Command() = default;

  /// Binds the command's own options. Those that all commands share are added for it.
  virtual void define(cli::Options& options) = 0;

  /// Runs on every rank, and makes the same calls to `job` on each.
  virtual void run(Job& job) = 0;
};

struct CommandEntry {
  std::string summary;
  std::function<std::unique_ptr<Command>()> make;
};

/// By name, which may have two words ("simulate huth2012").
std::map<std::string, CommandEntry>& commands();

/// A global of this type adds a command to the program.
template <class T>
struct Registration {
  Registration(const char* name, const char* summary) noexcept {
    commands()[name] = {summary, [] { return std::make_unique<T>(); }};
  }
};

/// The whole program. Returns the exit code.
int run_program(int argc, char** argv);

/// A file of mpi_jobs/presets, such as "anderson2015/regions.tsv", wherever the program is installed.
io::Path shipped_file(const io::Path& name);

}  // namespace semcortex::job
