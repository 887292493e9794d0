#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "semcortex/core/element_type.hpp"
#include "semcortex/core/matrix.hpp"
#include "semcortex/parallel/tally.hpp"

namespace semcortex::parallel {

/// A dataset of the stage's HDF5 file, whose rows the workers write.
struct Output {
  std::string name;
  ElementType type;
  Shape row_shape;
  bool per_block = false;
};

/// One row for each item.
template <class T>
Output row_per_item(std::string name, Shape row_shape = {}) {
  return {std::move(name), element_type_of<T>, std::move(row_shape), false};
}

/// One row for each block: for a floating-point sum, which the caller then folds in block order.
template <class T>
Output row_per_block(std::string name, Shape row_shape = {}) {
  return {std::move(name), element_type_of<T>, std::move(row_shape), true};
}

/// One block's rows of every output, zeroed before `compute` fills them.
class BlockRows {
 public:
  explicit BlockRows(const std::vector<Output>& outputs) : outputs_(&outputs), rows_(outputs.size()) {}

  template <class T>
  std::span<T> values(std::string_view name) {
    Bytes& bytes = rows_[index_of(name, element_type_of<T>)];
    return {reinterpret_cast<T*>(bytes.data()), bytes.size() / sizeof(T)};
  }

  /// Rows by all the other axes.
  template <class T>
  MapOf<T> matrix(std::string_view name) {
    const std::span<T> all = values<T>(name);
    const Index columns = element_count((*outputs_)[index_of(name, element_type_of<T>)].row_shape);
    return {all.data(), columns == 0 ? 0 : std::ssize(all) / columns, columns};
  }

  void reset(Block block);
  [[nodiscard]] std::span<std::byte> bytes(std::size_t output) { return rows_[output]; }

 private:
  [[nodiscard]] std::size_t index_of(std::string_view name, ElementType type) const;

  const std::vector<Output>* outputs_;
  std::vector<Bytes> rows_;
};

/// Work that is dealt to the ranks block by block. A stop waits for the blocks in flight and a crash loses
/// them, so a block should take between about 10 ms and a few seconds.
struct Stage {
  std::string name;  ///< the checkpoint's key: unique in the job, and fit for a file name
  std::string unit;  ///< "spheres", "voxels", "images": for progress
  Index items = 1;
  Index block_size = 1;                  ///< never derived from the number of ranks
  std::vector<Index> block_starts = {};  ///< for uneven blocks, instead of block_size: each one's first item
  std::vector<Output> outputs = {};
  std::vector<Tally*> tallies = {};                ///< cleared first; afterwards each rank's holds the total
  bool may_become_result = false;                  ///< its rows then go to the disk as they come
  std::function<void(Block, BlockRows&)> compute;  ///< same block, same bytes, on any rank

  [[nodiscard]] Index block_count() const;
  [[nodiscard]] Block block(Index index) const;
};

}  // namespace semcortex::parallel
