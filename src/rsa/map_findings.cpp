#include "semcortex/rsa/map_findings.hpp"

#include <map>

namespace semcortex::rsa {

MapSummary summarise(const Vector& rho, bool two_sided) {
  const auto missing = rho.array().isNaN();
  MapSummary summary{.defined = rho.size() - missing.count()};
  summary.mean_rho = missing.select(0.0, rho).sum() / static_cast<double>(summary.defined);
  missing.select(-2.0, two_sided ? Vector(rho.cwiseAbs()) : rho).maxCoeff(&summary.peak);
  return summary;
}

std::vector<std::int32_t> significant_clusters(const brain::Adjacency& adjacency, const Vector& p,
                                               double level, const Vector& signs) {
  const VectorF marks = (p.array() <= level).select(signs, 0.0).cast<float>();
  std::vector<std::int32_t> labels =
      brain::ClusterFinder(adjacency, brain::Signs::both, 0).clusters(values_of(marks)).labels;
  for (std::int32_t& label : labels) label = label == brain::no_cluster ? 0 : label + 1;
  return labels;
}

std::vector<ClusterPart> cluster_parts(const brain::Adjacency& adjacency,
                                       std::span<const std::int32_t> clusters, std::span<const Index> regions,
                                       const Vector& heights, const Vector& p) {
  std::map<std::pair<Index, Index>, ClusterPart> found;
  const auto add = [&](Index sphere, Index region) {
    const ClusterPart fresh{.cluster = clusters[sphere], .region = region, .peak = sphere};
    ClusterPart& part = found.try_emplace({fresh.cluster, region}, fresh).first->second;
    ++part.spheres;
    part.weight += adjacency.weight(sphere);
    if (heights[sphere] > heights[part.peak]) part.peak = sphere;
    part.least_p = std::min(part.least_p, p[sphere]);
  };
  for (Index sphere = 0; sphere < std::ssize(clusters); ++sphere) {
    if (clusters[sphere] == 0) continue;
    add(sphere, whole_cluster);
    if (!regions.empty() && regions[sphere] >= 0) add(sphere, regions[sphere]);
  }
  std::vector<ClusterPart> parts;
  for (const auto& entry : found) parts.push_back(entry.second);
  std::ranges::stable_sort(parts, {},
                           [](const ClusterPart& part) { return std::pair(part.cluster, -part.weight); });
  return parts;
}

std::vector<std::uint8_t> nearness(std::span<const std::uint8_t> inside,
                                   const std::function<brain::Members(Index)>& around) {
  std::vector<std::uint8_t> near(inside.size(), apart);
  for (Index centre = 0; centre < std::ssize(inside); ++centre) {
    if (inside[centre] == 0) continue;
    // The spheres that hold a voxel are those centred in its own.
    for (const std::int32_t member : around(centre))
      near[member] = inside[member] != 0 ? centred_inside : touching;
  }
  return near;
}

Recovery recovery(const Vector& p, double level, std::span<const std::uint8_t> nearness) {
  Recovery found{.spheres_inside = std::ranges::count(nearness, centred_inside)};
  for (Index sphere = 0; sphere < p.size(); ++sphere) {
    if (!(p[sphere] <= level)) continue;
    found.found_inside += nearness[sphere] == centred_inside ? 1 : 0;
    found.found_apart += nearness[sphere] == apart ? 1 : 0;
  }
  return found;
}

}  // namespace semcortex::rsa
