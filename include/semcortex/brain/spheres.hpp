#pragma once

#include <cstdint>
#include <vector>

#include "semcortex/brain/mask.hpp"

namespace semcortex::brain {

/// Voxels or vertices, by their number within a mask.
using Members = std::vector<std::int32_t>;

/// Places are stored as float32, so one that is meant to lie on the boundary can miss it by this share.
inline constexpr double boundary_tolerance = 1e-5;

/// The mask's voxels within a radius of each of its voxels, boundary included.
class Spheres {
 public:
  Spheres(Mask mask, double radius_mm);

  /// In ascending order.
  [[nodiscard]] Members around(Index centre) const;

  /// The size of a sphere that the mask does not cut.
  [[nodiscard]] Index full_size() const { return std::ssize(steps_); }

 private:
  Mask mask_;
  std::vector<std::int32_t> number_at_offset_;
  std::vector<Ijk> steps_;
};

}  // namespace semcortex::brain
