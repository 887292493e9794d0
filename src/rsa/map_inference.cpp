#include "semcortex/rsa/map_inference.hpp"

#include "semcortex/stats/distributions.hpp"
#include "semcortex/stats/multiple_tests.hpp"

namespace semcortex::rsa {
namespace {

/// An exhaustive null holds the observed labelling itself, however that was rounded.
Vector p_of_counts(const Vector& counts, Index shuffles, bool exhaustive) {
  return counts.unaryExpr([&](double count) {
    return stats::permutation_p(exhaustive && count < 1 ? 1 : count, shuffles, exhaustive);
  });
}

Vector where_defined(const Vector& values, const Vector& rho) {
  return rho.array().isNaN().select(not_a_number, values);
}

/// Maps that are equal but for rounding tie.
Vector p_of_extents(const Vector& observed, std::span<const double> null, bool exhaustive) {
  const Vector just_below = observed.cwiseAbs() * (1 - 1e-5);
  return p_of_counts(stats::count_at_least(values_of(just_below), null), std::ssize(null), exhaustive);
}

/// What each shuffle's maximum has to reach. Spheres can come to the same value by different roundings.
Vector to_reach_by_maximum(const SearchlightMaps& maps, const MapMethod& method) {
  if (method.maximum_of == SphereTests::Maximum::rho) return maps.rho.array() - 1e-13;
  if (method.maximum_of == SphereTests::Maximum::z) return maps.z.array() - 1e-5;
  return method.two_sided ? Vector(maps.t.cwiseAbs()) : maps.t;
}

}  // namespace

double MapMethod::cluster_threshold() const {
  const double tail = cluster_p.value() / (two_sided ? 2 : 1);
  return maximum_of == SphereTests::Maximum::t
             ? stats::student_upper_quantile(tail, static_cast<double>(subjects - 1))
             : stats::normal_upper_quantile(tail);
}

void MapNull::append(const MapNull& later) {
  at_least.resize(later.at_least.size());
  std::ranges::transform(at_least, later.at_least, at_least.begin(), std::plus());
  for (const auto part : {&MapNull::max, &MapNull::cluster_size, &MapNull::cluster_mass, &MapNull::tfce})
    (this->*part).append_range(later.*part);
}

MapExtents::MapExtents(const brain::Adjacency& adjacency, const MapMethod& method)
    : exhaustive_(method.exhaustive) {
  const brain::Signs signs = method.two_sided ? brain::Signs::both : brain::Signs::positive;
  if (method.cluster_p) clusters_.emplace(adjacency, signs, static_cast<float>(method.cluster_threshold()));
  if (method.tfce_power) tfce_.emplace(adjacency, signs, *method.tfce_power);
}

std::array<double, 3> MapExtents::largest(std::span<const float> map) {
  const brain::LargestCluster cluster = clusters_ ? clusters_->largest(map) : brain::LargestCluster();
  return {cluster.size, cluster.mass, tfce_ ? tfce_->largest(map) : 0};
}

void MapExtents::correct(SearchlightMaps& maps, const MapNull& null) {
  const VectorF statistic = (maps.t.size() > 0 ? maps.t : maps.z).cast<float>();
  if (clusters_) {
    const brain::Clusters found = clusters_->clusters(values_of(statistic));
    const auto p_by = [&](float brain::Cluster::* extent, std::span<const double> of_shuffles) {
      Vector observed(statistic.size());
      std::ranges::transform(found.labels, observed.begin(), [&](std::int32_t label) {
        return label == brain::no_cluster ? 0 : found.clusters[label].*extent;
      });
      return where_defined(p_of_extents(observed, of_shuffles, exhaustive_), maps.rho);
    };
    maps.p_cluster = p_by(&brain::Cluster::mass, null.cluster_mass);
    maps.p_cluster_size = p_by(&brain::Cluster::size, null.cluster_size);
  }
  if (!tfce_) return;
  const std::vector<float> enhanced = tfce_->enhanced(values_of(statistic));
  maps.tfce =
      where_defined(Eigen::Map<const VectorF>(enhanced.data(), statistic.size()).cast<double>(), maps.rho);
  maps.p_tfce = p_of_extents(maps.tfce, null.tfce, exhaustive_);
}

Vector z_of_t(const Vector& t, Index subjects) {
  return t.unaryExpr([&](double value) {
    if (std::isnan(value)) return value;
    const double tail = stats::student_upper_tail(std::abs(value), static_cast<double>(subjects - 1));
    return std::copysign(stats::normal_upper_quantile(std::max(tail, 1e-300)), value);
  });
}

void add_p_values(SearchlightMaps& maps, const MapNull& null, const MapMethod& method,
                  const brain::Adjacency& adjacency) {
  const auto p_of = [&](const Vector& counts) {
    return where_defined(p_of_counts(counts, std::ssize(null.max), method.exhaustive), maps.rho);
  };
  const auto normal_p = [&](double z) {
    return method.two_sided ? 2 * stats::normal_upper_tail(std::abs(z)) : stats::normal_upper_tail(z);
  };
  const Vector counts =
      Eigen::Map<const Eigen::VectorX<std::int64_t>>(null.at_least.data(), maps.rho.size()).cast<double>();
  maps.p = method.p_values == PValues::normal ? Vector(maps.z.unaryExpr(normal_p)) : p_of(counts);
  maps.q = stats::fdr_q(values_of(maps.p));
  const Vector to_reach = to_reach_by_maximum(maps, method);
  maps.p_fwe = p_of(stats::count_at_least(values_of(to_reach), null.max).cwiseMax(counts));
  MapExtents(adjacency, method).correct(maps, null);
}

}  // namespace semcortex::rsa
