#pragma once

#include <optional>

#include "semcortex/encoding/events.hpp"
#include "semcortex/io/files.hpp"

namespace semcortex::voxelwise {

/// A BIDS events table. Rows whose trial_type is n/a are skipped, a duration of n/a is 0, and a column
/// `modulation` gives amplitudes. Refuses an event that starts after `run_seconds`.
std::vector<encoding::Event> read_events(const io::Path& path, double run_seconds);

inline std::vector<std::string> default_confounds() { return {"trans_[xyz]", "rot_[xyz]"}; }

/// Samples x the columns of an fMRIPrep table that match the shell `patterns`, each of which must match
/// some. A cell with n/a gets its column's mean.
Matrix read_confounds(const io::Path& path, std::span<const std::string> patterns, Index samples);

/// Keeps the TR that the runs' headers agree on.
class HeaderTr {
 public:
  void add(const io::Path& run, std::optional<double> tr_seconds);

  /// Throws InputError if the headers disagree.
  [[nodiscard]] std::optional<double> agreed() const;

  /// The user's value wins, and `warnings` is told if the headers say otherwise.
  [[nodiscard]] std::optional<double> unless(std::optional<double> given,
                                             std::vector<std::string>& warnings) const;

 private:
  std::vector<std::pair<io::Path, double>> runs_;
};

}  // namespace semcortex::voxelwise
