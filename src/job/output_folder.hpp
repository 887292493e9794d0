#pragma once

#include <cstdio>
#include <memory>

#include "job/fingerprint.hpp"

namespace semcortex::job {

/// The master's hold on --out. All unfinished work lies in one subfolder, so an earlier result stays whole
/// until its successor is complete.
class OutputFolder {
 public:
  enum class Start : char { compute = 'c', extend = 'e', already_done = 'd' };

  static io::Path checkpoint_in(const io::Path& folder) { return folder / "semcortex-checkpoint"; }

  /// Throws InputError if another job is using the folder. The lock dies with the process.
  OutputFolder(io::Path folder, bool force);

  /// Refuses a result or checkpoint of other settings or inputs, saying what changed.
  [[nodiscard]] Start prepare(const Fingerprint& fingerprint, const std::set<std::string>& extendable) const;

  /// An empty folder for the new result's files.
  [[nodiscard]] io::Path new_draft() const;

  /// Refuses to write over an input, or without --force over a file that no result made.
  void check_replaceable(const std::vector<std::string>& files, const std::set<io::Path>& inputs) const;

  /// Replaces the earlier result with the draft's `files` and then `hdf5`.
  void install(const std::vector<std::string>& files, const io::Path& hdf5,
               const std::set<io::Path>& inputs) const;

  /// Bad input has to be mended, which makes the checkpoint stale, so it may then be replaced without
  /// --force.
  void mark_dead_end() const;

  [[nodiscard]] bool is_disk_full() const;
  void remove_checkpoint() const;

 private:
  [[nodiscard]] io::Path checkpoint() const { return checkpoint_in(folder_); }
  [[nodiscard]] std::optional<Fingerprint> result_fingerprint() const;
  [[nodiscard]] std::optional<Fingerprint> checkpoint_fingerprint() const;
  [[nodiscard]] std::set<std::string> own_files() const;
  [[nodiscard]] bool has_all_files() const;
  void refuse_unless_forced(std::string_view what, const std::vector<std::string>& changes) const;

  io::Path folder_;
  bool force_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> lock_{nullptr, &std::fclose};
};

/// The files below a folder, relative to it and sorted.
std::vector<std::string> files_below(const io::Path& folder);

}  // namespace semcortex::job
