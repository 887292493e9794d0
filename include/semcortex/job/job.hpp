#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "semcortex/cli/options.hpp"
#include "semcortex/job/result.hpp"
#include "semcortex/parallel/stage_rows.hpp"

namespace semcortex::job {

/// Memory and disk are in bytes.
struct Needs {
  Index memory_per_rank = 0;
  Index memory_per_node = 0;  ///< stage outputs that are viewed whole
  Index disk = 0;
  double core_seconds = 0;  ///< rough, from the benchmarks' rates; it sizes requests to a scheduler
};

/// What a command sees of the machinery. In order: check the settings and the inputs' headers, naming the
/// inputs and sizes; `begin`; run stages; `publish`. Throw InputError anywhere, on any rank.
class Job {
 public:
  struct State;
  explicit Job(State& state) : state_(&state) {}

  [[nodiscard]] std::uint64_t seed() const;

  /// Bytes that each rank may use. It can differ between a stop and its resume, and with the number of
  /// ranks, so no result may depend on it.
  [[nodiscard]] Index memory_budget() const;

  /// Whether the user set an option, as opposed to a default or a preset.
  [[nodiscard]] bool given(std::string_view option) const;

  /// Adds a file to the digests. Files that options name are added already.
  void input(const io::Path& file);

  /// Adds inputs that the command has digested itself, such as the images of a folder.
  void input(const std::string& label, std::uint64_t digest);

  /// Adds the input files of an earlier result. `begin` refuses any that has changed since.
  void inputs_of(const StoredResult& earlier);

  /// Records the result as that of `other`'s command and inputs under these settings, in place of this
  /// command's own. Whatever reads or extends that command's results then takes this one too.
  void stand_in_for(const StoredResult& other, const Json& settings, std::string command_line);

  /// Shares out a quick look at each of `items` inputs, without a checkpoint, and gives every rank all the
  /// answers (any bytes; see core/packing.hpp). It works before `begin`, and spares each rank opening every
  /// file.
  std::vector<std::string> survey(Index items, const std::function<std::string(Index)>& look);

  /// A line for --check and for "sizes" in summary.json, such as ("spheres", 20000).
  void size(const std::string& label, Index count);

  /// Printed once, and kept under "warnings" in summary.json. Only the master's calls count.
  void warn(const std::string& message);

  /// Claims the output folder. Returns false if the command should return at once: under --check, or when
  /// the folder holds this very result. Refuses a job that needs more memory than it has.
  [[nodiscard]] bool begin(const Needs& needs);

  /// The folder's earlier result.h5, if the same job and version made it with a smaller extendable option.
  [[nodiscard]] std::optional<io::Path> extended_result() const;

  /// Deals the blocks that no earlier run finished. Throws to leave the command on a stop or a failure.
  /// A stage of one item is how to compute something once and give it to every rank.
  parallel::StageRows run(const parallel::Stage& stage);

  /// Calls `write` on the master, and then moves its files into the output folder, result.h5 last.
  /// The file of `adopted` becomes result.h5 with its outputs in place, which saves copying large ones.
  void publish(const std::function<void(Result&)>& write, const parallel::StageRows* adopted = nullptr);

 private:
  State* state_;
};

}  // namespace semcortex::job
