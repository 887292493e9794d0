#pragma once

#include <optional>

#include "semcortex/parallel/stage_rows.hpp"
#include "semcortex/parallel/world.hpp"

namespace semcortex::parallel {

struct StageRecord {
  std::string name;
  Index blocks = 0;
  Index blocks_reused = 0;
  Index bytes = 0;  ///< of its checkpoint
  Index tally_bytes = 0;
  Clock::time_point start;
  double seconds = 0;
  Effort work;  ///< of all the ranks; known to the master alone
};

/// The dataset that a stage's file holds besides the outputs.
inline constexpr const char* block_checksums = "block_checksums";

/// Deals, checkpoints and merges the stages of one job.
class Runner {
 public:
  /// `folder` holds the checkpoints, which are reused only under the same `key`.
  Runner(const World& world, io::Path folder, std::uint64_t key, std::optional<Clock::time_point> deadline)
      : world_(&world), folder_(std::move(folder)), key_(key), deadline_(deadline) {}

  /// Throws an Ending on every rank if the stage fails or is stopped.
  StageRows run(const Stage& stage);

  [[nodiscard]] const std::vector<StageRecord>& records() const { return records_; }

 private:
  class StageRun;

  const World* world_;
  io::Path folder_;
  std::uint64_t key_;
  std::optional<Clock::time_point> deadline_;
  bool dealt_any_ = false;
  double tally_save_seconds_ = 0;
  std::vector<StageRecord> records_;
};

}  // namespace semcortex::parallel
