#pragma once

#include <functional>

#include "semcortex/brain/clusters.hpp"
#include "semcortex/brain/spheres.hpp"

// What the significant parts of a map come to.
namespace semcortex::rsa {

/// Over the spheres where rho is defined.
struct MapSummary {
  Index defined = 0;
  Index peak = 0;
  double mean_rho = not_a_number;
};

/// A two-sided map's peak may be negative.
MapSummary summarise(const Vector& rho, bool two_sided);

/// For each sphere, 0 unless p <= level, and otherwise the number of its connected cluster, from 1 by falling
/// size. Spheres whose `signs` differ are never joined.
std::vector<std::int32_t> significant_clusters(const brain::Adjacency& adjacency, const Vector& p,
                                               double level, const Vector& signs);

inline constexpr Index whole_cluster = -1;

/// A cluster, or its part in one region.
struct ClusterPart {
  Index cluster = 0;
  Index region = whole_cluster;
  Index spheres = 0;
  double weight = 0;
  Index peak = 0;  ///< the sphere with the greatest height
  double least_p = 1;
};

/// Each cluster, followed by its parts by falling weight. `regions` may be empty, and is -1 outside them all.
std::vector<ClusterPart> cluster_parts(const brain::Adjacency& adjacency,
                                       std::span<const std::int32_t> clusters, std::span<const Index> regions,
                                       const Vector& heights, const Vector& p);

/// How a sphere lies to a region where an effect is expected.
enum Nearness : std::uint8_t { apart, touching, centred_inside };

std::vector<std::uint8_t> nearness(std::span<const std::uint8_t> inside,
                                   const std::function<brain::Members(Index)>& around);

struct Recovery {
  Index spheres_inside = 0;
  Index found_inside = 0;
  Index found_apart = 0;  ///< those that hold no voxel of the region
};

Recovery recovery(const Vector& p, double level, std::span<const std::uint8_t> nearness);

}  // namespace semcortex::rsa
