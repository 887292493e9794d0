#include <algorithm>

#include "semcortex/io/estimates.hpp"

namespace semcortex::io {

StoredPatterns scattered_patterns(const std::shared_ptr<const Array>& patterns, const brain::Grid& grid,
                                  const std::vector<Index>& offsets) {
  const auto volumes_of = [=](Block rows) {
    MatrixF listed(rows.count, std::ssize(offsets));
    patterns->read(Slab::rows(patterns->shape(), rows.first, rows.count), values_of(listed));
    MatrixF volumes = MatrixF::Constant(rows.count, grid.voxel_count(), not_a_number_f);
    for (Index row = 0; row < rows.count; ++row)
      for (Index voxel = 0; voxel < listed.cols(); ++voxel) volumes(row, offsets[voxel]) = listed(row, voxel);
    return volumes;
  };
  brain::Mask mask{grid, offsets};
  std::ranges::sort(mask.offsets);
  return {grid, patterns->shape()[0], volumes_of, {}, mask};
}

}  // namespace semcortex::io
