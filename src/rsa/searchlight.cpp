#include "semcortex/rsa/searchlight.hpp"

#include <algorithm>

#include "semcortex/rsa/pairs.hpp"
#include "semcortex/stats/distributions.hpp"
#include "semcortex/stats/multiple_tests.hpp"

namespace semcortex::rsa {
namespace {

brain::Mask part_of(const brain::Mask& mask, const brain::Members& voxels) {
  brain::Mask part{mask.grid, {}};
  for (const std::int32_t voxel : voxels) part.offsets.push_back(mask.offsets[voxel]);
  return part;
}

/// The sum of the squared row sums of a unit-length RDM: how much its conditions differ in typicality.
double row_sum_energy(const RankedRdms& rdms, Index row) {
  const Index conditions = rdms.conditions();
  Eigen::VectorX<Index> sums = Eigen::VectorX<Index>::Zero(conditions);
  for (Index i = 0; i + 1 < conditions; ++i) {
    const Index later = conditions - i - 1;
    const auto ranks = rdms.ranks().row(row).segment(pair_index(i, i + 1, conditions), later).cast<Index>();
    sums[i] += ranks.sum();
    sums.tail(later) += ranks.transpose();
  }
  return sums.cast<double>().squaredNorm() / (rdms.length(row) * rdms.length(row));
}

}  // namespace

brain::Members usable_voxels(std::span<const Responses<float>> subjects, Index voxels) {
  brain::Members usable = sequence<std::int32_t>(voxels);
  for (const Responses<float>& subject : subjects) {
    std::erase_if(usable,
                  [&](Index voxel) { return std::isnan(subject.values[voxel * subject.voxel_stride]); });
  }
  return usable;
}

SphereRdms::SphereRdms(const brain::Mask& mask, brain::Members usable, double radius_mm,
                       std::vector<Responses<float>> subjects, Distance distance, Noise noise)
    : usable_(std::move(usable)),
      centres_(part_of(mask, usable_)),
      spheres_(centres_, radius_mm),
      subjects_(std::move(subjects)),
      distance_(distance),
      maker_(distance, noise) {}

RankedRdms SphereRdms::ranked(Block spheres, std::span<std::int32_t> sizes) {
  const Index conditions = subjects_.at(0).conditions;
  const double weight = 1 / static_cast<double>(subjects_.size());
  RankedRdms ranked(spheres.count, conditions);
  // A few neighbouring spheres at a time, so that each subject's voxels are still in the cache for the next.
  const Index at_once = std::clamp<Index>((Index{1} << 14) / pair_count(conditions), 1, 16);
  Matrix rdms(at_once, pair_count(conditions));
  std::vector<brain::Members> members(at_once);
  for (Index index = 0; index * at_once < spheres.count; ++index) {
    const Block group = block_at(index, at_once, spheres.count);
    rdms.setZero();
    for (Index i = 0; i < group.count; ++i) {
      members[i] = spheres_.around(spheres.first + group.first + i);
      for (std::int32_t& voxel : members[i]) voxel = usable_[voxel];
      sizes[group.first + i] = static_cast<std::int32_t>(members[i].size());
    }
    for (const Responses<float>& subject : subjects_) {
      for (Index i = 0; i < group.count; ++i) maker_.add(subject, members[i], weight, row_of(rdms, i));
    }
    for (Index i = 0; i < group.count; ++i) {
      if (std::ssize(members[i]) >= fewest_voxels(distance_) && varies(row_of(rdms, i), distance_))
        ranked.set(group.first + i, row_of(rdms, i));
    }
  }
  return ranked;
}

SearchPlan plan_search(Index spheres, Index conditions) {
  constexpr Index widest_panel = 96;
  constexpr Index bytes_per_rank = 6;
  const Index pairs = pair_count(conditions);
  const Index largest =
      std::clamp<Index>((Index{64} << 20) / (bytes_per_rank * pairs) / widest_panel, 1, 20) * widest_panel;
  SearchPlan plan{
      {}, std::clamp<Index>((Index{1} << 27) / pairs, 1024, 32768), (bytes_per_rank * largest + 512) * pairs};
  for (Index first = 0; first < spheres;) {
    plan.sphere_starts.push_back(first);
    first += std::min(largest, round_up(divide_up(spheres - first, 6), widest_panel));
  }
  return plan;
}

// Mantel's variance, for centred RDMs of unit length.
Vector null_deviation(const RankedRdms& brains, const RankedRdms& models, Index model) {
  const auto n = static_cast<double>(brains.conditions());
  const double y = row_sum_energy(models, model);
  Vector deviation(brains.count());
  for (Index brain = 0; brain < brains.count(); ++brain) {
    const double x = row_sum_energy(brains, brain);
    const double disjoint_pairs = n > 3 ? 4 * (1 - x) * (1 - y) / ((n - 2) * (n - 3)) : 0;
    const double variance = (2 + (x - 2) * (y - 2) / (n - 2) + disjoint_pairs) / (n * (n - 1));
    deviation[brain] = variance > 1e-14 ? std::sqrt(variance) : not_a_number;
  }
  return deviation;
}

SearchlightMaps searchlight_maps(Vector rho, Vector z, std::span<const std::int64_t> at_least,
                                 std::span<const double> null_max, bool exhaustive, PValues p_values) {
  const auto p_of = [&](double count) {
    return stats::permutation_p(count, std::ssize(null_max), exhaustive);
  };
  const Eigen::Map<const Eigen::VectorX<std::int64_t>> counts(at_least.data(), rho.size());
  Vector p = p_values == PValues::normal ? Vector(z.unaryExpr(&stats::normal_upper_tail))
                                         : Vector(counts.cast<double>().unaryExpr(p_of));
  p = rho.array().isNaN().select(not_a_number, p);
  Vector q = stats::fdr_q(values_of(p));
  // Spheres whose ties differ can reach the same rho by different roundings.
  const Vector just_below = rho.array() - 1e-13;
  Vector p_fwe = stats::count_at_least(values_of(just_below), null_max).unaryExpr(p_of);
  return {std::move(rho), std::move(z), std::move(p), std::move(q), std::move(p_fwe)};
}

MapSummary summarise(const SearchlightMaps& maps, double fdr_level, double fwe_level) {
  const auto missing = maps.rho.array().isNaN();
  MapSummary summary{.defined = maps.rho.size() - missing.count(),
                     .passing_fdr = (maps.q.array() <= fdr_level).count(),
                     .passing_fwe = (maps.p_fwe.array() <= fwe_level).count()};
  summary.mean_rho = missing.select(0.0, maps.rho).sum() / static_cast<double>(summary.defined);
  missing.select(-2.0, maps.rho).maxCoeff(&summary.peak);
  return summary;
}

Recovery recovery(const Vector& p, double level, const brain::Mask& centres, const brain::Mask& region,
                  double radius_mm) {
  const brain::Mask shared = brain::intersection(centres, region);
  const auto inside = [&](Index voxel) {
    return std::ranges::binary_search(shared.offsets, centres.offsets[voxel]);
  };
  const brain::Spheres spheres(centres, radius_mm);
  Recovery found{.centred_inside = shared.size()};
  for (Index centre = 0; centre < centres.size(); ++centre) {
    if (!(p[centre] <= level)) continue;
    found.found_inside += inside(centre) ? 1 : 0;
    found.found_apart += std::ranges::none_of(spheres.around(centre), inside) ? 1 : 0;
  }
  return found;
}

}  // namespace semcortex::rsa
