#pragma once

#include "semcortex/io/files.hpp"
#include "semcortex/parallel/stage.hpp"
#include "semcortex/parallel/world.hpp"

namespace semcortex::parallel {

/// The checkpoints of a stage's tallies. Each rank saves its own together with the list of blocks that went
/// into them, so nothing passes through the master and no block can be counted twice.
class TallyFiles {
 public:
  TallyFiles(const World& world, const Stage& stage, io::Path folder, std::uint64_t key)
      : world_(&world), stage_(&stage), folder_(std::move(folder)), key_(key) {}

  /// Collective. Of the blocks whose rows are whole, those that earlier runs tallied.
  std::vector<bool> recover(const std::vector<bool>& rows_whole);

  /// Saves this rank's tallies, which hold exactly `blocks`.
  void save(const std::vector<Index>& blocks) const;

  /// Collective. Leaves the total of this run and the earlier ones in every rank's tallies, and in one file.
  void total(bool any_new) const;

  /// The size of this rank's latest file.
  [[nodiscard]] Index saved_bytes() const;

 private:
  [[nodiscard]] io::Path file(Index serial) const { return folder_ / std::to_string(serial); }
  [[nodiscard]] std::vector<Index> serials_on_disk() const;
  [[nodiscard]] std::string blocks_in(Index serial) const;
  void keep_only(const std::vector<Index>& serials) const;
  void absorb(Index serial) const;

  const World* world_;
  const Stage* stage_;
  io::Path folder_;
  std::uint64_t key_;
  std::vector<Index> inherited_;
  Index own_serial_ = 0;
};

}  // namespace semcortex::parallel
