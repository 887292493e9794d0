#pragma once

#include <span>
#include <vector>

#include "semcortex/brain/mesh.hpp"
#include "semcortex/brain/spheres.hpp"

namespace semcortex::brain {

/// Of the listed vertices, those within a distance along the surface of each one, boundary included.
/// Centres and members are numbered by their place in the list. Paths may cross vertices that are not listed.
class Discs {
 public:
  Discs(Mesh mesh, std::span<const Index> vertices, double radius_mm);

  /// In ascending order.
  [[nodiscard]] Members around(Index centre) const;

 private:
  Mesh mesh_;
  double radius_mm_;
  std::vector<Index> vertices_;
  std::vector<std::int32_t> place_of_vertex_;
  std::vector<std::vector<std::int32_t>> triangles_at_;
  mutable std::vector<double> distances_;  // Room for one search after another.
};

}  // namespace semcortex::brain
