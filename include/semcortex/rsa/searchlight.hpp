#pragma once

#include <vector>

#include "semcortex/brain/spheres.hpp"
#include "semcortex/rsa/distances.hpp"
#include "semcortex/rsa/rank_null.hpp"

namespace semcortex::rsa {

/// The fewest voxels with which a distance says anything: two voxels always correlate at 1 or -1.
constexpr Index fewest_voxels(Distance distance) {
  return distance == Distance::correlation ? 3 : distance == Distance::cosine ? 2 : 1;
}

/// The voxels of a group's mask that are not NaN in any subject, by their numbers in that mask.
brain::Members usable_voxels(std::span<const Responses<float>> subjects, Index voxels);

/// The group's mean RDM in each sphere.
class SphereRdms {
 public:
  /// The subjects' voxels are those of `mask`; spheres are centred on, and made of, the `usable` ones.
  SphereRdms(const brain::Mask& mask, brain::Members usable, double radius_mm,
             std::vector<Responses<float>> subjects, Distance distance, Noise noise);

  [[nodiscard]] const brain::Mask& centres() const { return centres_; }

  /// A sphere is left undefined if it is too small, if a subject's RDM has a NaN, or if the mean is constant.
  RankedRdms ranked(Block spheres, std::span<std::int32_t> sizes);

 private:
  brain::Members usable_;
  brain::Mask centres_;
  brain::Spheres spheres_;
  std::vector<Responses<float>> subjects_;
  Distance distance_;
  RdmMaker maker_;
};

/// How a search is cut into blocks.
struct SearchPlan {
  std::vector<Index> sphere_starts;
  Index shuffles_at_once;
  Index block_bytes;
};

/// Large blocks spread the cost of relabelling the models, and small ones at the end let ranks finish
/// together.
SearchPlan plan_search(Index spheres, Index conditions);

/// The standard deviation of each brain's rho with one model over all the relabellings, whose mean is 0.
Vector null_deviation(const RankedRdms& brains, const RankedRdms& models, Index model);

enum class PValues { counted, normal };

/// One model's statistics, a value for each sphere.
struct SearchlightMaps {
  Vector rho, z, p, q, p_fwe;
};

/// `at_least` counts the shuffles that reached each rho, and `null_max` is each shuffle's largest rho.
SearchlightMaps searchlight_maps(Vector rho, Vector z, std::span<const std::int64_t> at_least,
                                 std::span<const double> null_max, bool exhaustive, PValues p_values);

/// What a map comes to, over the spheres where it is defined.
struct MapSummary {
  Index defined = 0;
  Index peak = 0;
  double mean_rho = not_a_number;
  Index passing_fdr = 0;
  Index passing_fwe = 0;
};

MapSummary summarise(const SearchlightMaps& maps, double fdr_level, double fwe_level);

/// How the significant spheres lie with respect to a region where an effect is expected.
struct Recovery {
  Index centred_inside = 0;
  Index found_inside = 0;
  Index found_apart = 0;  ///< those that hold no voxel of the region
};

Recovery recovery(const Vector& p, double level, const brain::Mask& centres, const brain::Mask& region,
                  double radius_mm);

}  // namespace semcortex::rsa
