#pragma once

#include "semcortex/rsa/distances.hpp"

namespace semcortex::rsa {

/// As a number of stable voxels: the whole region, with no selection.
inline constexpr Index all_voxels = 0;

struct RegionMethod {
  Distance distance = Distance::correlation;
  Noise noise = Noise::none;
  std::vector<Index> voxel_counts{all_voxels};
  std::vector<Index> class_of = {};  ///< empty if there is no class level

  [[nodiscard]] bool selects() const { return voxel_counts != std::vector<Index>{all_voxels}; }
  [[nodiscard]] bool uses_runs() const { return selects() || needs_runs(distance); }

  /// Crossnobis is unbiased only if the runs that chose the voxels are not those that it multiplies.
  [[nodiscard]] bool nested() const { return selects() && distance == Distance::crossnobis; }
  [[nodiscard]] Index fewest_runs() const { return nested() ? 4 : (uses_runs() ? 2 : 1); }
};

/// One row for each voxel count. An RDM that is undefined, or constant but for rounding, is all NaN.
struct RegionRdms {
  Matrix items;
  Matrix classes;
  Index voxels = 0;    ///< in the whole region
  Index left_out = 0;  ///< further voxels that were unusable
};

/// `responses` is voxels x (runs x conditions), for one region of one subject. Voxels are chosen on the
/// items, and serve the classes too; a count beyond the region takes all of it.
RegionRdms region_rdms(const MatrixF& responses, Index conditions, const RegionMethod& method);

}  // namespace semcortex::rsa
