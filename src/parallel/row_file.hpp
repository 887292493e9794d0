#pragma once

#include <optional>

#include "semcortex/io/hdf5.hpp"
#include "semcortex/parallel/stage.hpp"
#include "semcortex/parallel/world.hpp"

namespace semcortex::parallel {

/// The HDF5 file of a stage's rows. Its datasets are laid out once and never move, and a block's checksum is
/// written after its rows, so a crash at any moment spoils only the blocks in flight.
class RowFile {
 public:
  RowFile(const World& world, const Stage& stage, io::Path path, std::uint64_t key)
      : world_(&world), stage_(&stage), path_(std::move(path)), key_(key) {}

  /// Collective. Which blocks an earlier run left whole. Lays out a new file if there are none.
  std::vector<bool> recover();

  /// Both collective.
  void open();
  void close();

  void write(Block block, BlockRows& rows);

  [[nodiscard]] const io::Path& path() const { return path_; }

 private:
  [[nodiscard]] Shape shape_of(const Output& output) const;
  [[nodiscard]] io::Slab slab_of(const Output& output, Block block) const;
  [[nodiscard]] std::uint64_t checksum(Block block, BlockRows& rows) const;
  [[nodiscard]] std::vector<Index> whole_blocks(Index first, Index step) const;
  void create() const;

  const World* world_;
  const Stage* stage_;
  io::Path path_;
  std::uint64_t key_;
  std::optional<io::Hdf5File> shared_;
};

}  // namespace semcortex::parallel
