#pragma once

#include <array>
#include <optional>

#include "semcortex/brain/clusters.hpp"
#include "semcortex/rsa/sphere_tests.hpp"

namespace semcortex::rsa {

enum class PValues { counted, normal };

/// How one map is tested.
struct MapMethod {
  SphereTests::Maximum maximum_of = SphereTests::Maximum::rho;
  Index subjects = 1;
  bool two_sided = false;
  bool exhaustive = false;
  PValues p_values = PValues::counted;
  std::optional<double> cluster_p = {};   ///< the uncorrected p that forms clusters, if they are tested
  std::optional<double> tfce_power = {};  ///< of the extent, if TFCE is

  /// The z or t that has `cluster_p`.
  [[nodiscard]] double cluster_threshold() const;
};

/// A value for each shuffle. Those of a correction that is not used are empty.
struct MapNull {
  std::vector<std::int64_t> at_least;  ///< but this is for each sphere
  std::vector<double> max, cluster_size, cluster_mass, tfce;

  /// Joins the shuffles that follow these.
  void append(const MapNull& later);
};

/// One map's statistics, a value for each sphere. Those that its method lacks are empty.
struct SearchlightMaps {
  Vector rho, z, t, p, q, p_fwe, p_cluster, p_cluster_size, tfce, p_tfce;
};

/// The spatial statistics of a method. The adjacency must outlive it.
class MapExtents {
 public:
  MapExtents(const brain::Adjacency& adjacency, const MapMethod& method);

  /// The largest cluster size, cluster mass and TFCE of a map of z or t; zero where they are not used.
  std::array<double, 3> largest(std::span<const float> map);

  /// Fills in the maps of the spatial corrections, given the others.
  void correct(SearchlightMaps& maps, const MapNull& null);

 private:
  bool exhaustive_;
  std::optional<brain::ClusterFinder> clusters_;
  std::optional<brain::Tfce> tfce_;
};

/// The z with the same tail as Student's t.
Vector z_of_t(const Vector& t, Index subjects);

/// Fills in the p-values of maps that have their rho, z and, for subjects, t.
void add_p_values(SearchlightMaps& maps, const MapNull& null, const MapMethod& method,
                  const brain::Adjacency& adjacency);

}  // namespace semcortex::rsa
