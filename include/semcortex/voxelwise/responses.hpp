#pragma once

#include "semcortex/voxelwise/experiment.hpp"

namespace semcortex::voxelwise {

/// Cleaned samples x voxels. A voxel that cannot be used is NaN throughout.
struct VoxelResponses {
  MatrixF train;
  encoding::TestResponses test;  ///< Empty without test data.
};

/// Streams an experiment's responses, a few voxels at a time.
class Responses {
 public:
  /// Series that are compressed or stored volume by volume are first copied, once, into a stage called
  /// `name`. So construct this on every rank, after Job::begin. `experiment` must outlive it.
  Responses(const Experiment& experiment, job::Job& job, const std::string& name = "responses");

  /// What the copy takes on the disk.
  static Index disk_bytes(const Experiment& experiment);

  /// `voxels` must ascend.
  [[nodiscard]] VoxelResponses read(std::span<const Index> voxels) const;

 private:
  /// A part of one series that is read in one go, and lies in one piece in the copy.
  struct Tile {
    std::size_t series;
    io::Slab slab;
    Index position;  ///< In the copy, in values.
  };

  void copy_chunked_series(job::Job& job, const std::string& name);
  [[nodiscard]] VoxelResponses cleaned(MatrixF raw) const;
  void read_window(const Block& columns, MatrixRefF out) const;
  void read_from_tile(const Tile& tile, const Block& columns, MatrixRefF out) const;

  const Experiment* experiment_;
  encoding::Runs rows_;  ///< Of each series among all the stored rows.
  std::vector<Tile> tiles_;
  std::unique_ptr<io::ReadOnlyFile> copy_;
  Index copy_offset_ = 0;
};

}  // namespace semcortex::voxelwise
