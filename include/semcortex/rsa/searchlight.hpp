#pragma once

#include <functional>
#include <vector>

#include "semcortex/brain/spheres.hpp"
#include "semcortex/rsa/distances.hpp"

namespace semcortex::rsa {

/// The fewest voxels with which a distance says anything: two voxels always correlate at 1 or -1.
constexpr Index fewest_voxels(Distance distance) {
  return distance == Distance::correlation ? 3 : distance == Distance::cosine ? 2 : 1;
}

/// Marks the pairs of conditions that count.
using KeptPairs = std::vector<std::uint8_t>;

/// The pairs whose conditions share no run. `runs_of` lists each condition's runs.
KeptPairs pairs_between_runs(std::span<const std::vector<Index>> runs_of);

/// The pairs that at least `least` of the subjects keep. Empty, which means all, if `of_subjects` is.
KeptPairs kept_by(std::span<const KeptPairs> of_subjects, Index least);

/// One sphere's RDMs. One that is undefined is NaN throughout: the sphere is too small, a pattern has no
/// distance, or the RDM is constant.
struct Sphere {
  Index number;
  Index size;
  std::span<const double> group;  ///< each pair's mean over the subjects who keep it
  ConstMapOf<double> subjects;    ///< no rows unless they were asked for
};

/// The RDMs of each neighbourhood, be it a sphere of voxels or a disc of vertices.
class SphereRdms {
 public:
  struct Method {
    Distance distance = Distance::correlation;
    Noise noise = Noise::none;
    bool each_subject = false;
    std::vector<KeptPairs> kept = {};  ///< for each subject; all pairs if empty
  };

  /// `around` gives a sphere's voxels, by their rows in the subjects' responses.
  SphereRdms(std::function<brain::Members(Index)> around, std::vector<Responses<float>> subjects,
             Method method);

  void visit(Block spheres, const std::function<void(const Sphere&)>& take);

 private:
  void blank_if_undefined(std::span<double> rdm, Index size) const;
  void average(ConstMatrixRef subjects, std::span<double> group) const;

  std::function<brain::Members(Index)> around_;
  std::vector<Responses<float>> subjects_;
  Method method_;
  RdmMaker maker_;
  Vector keepers_;  // How many subjects keep each pair.
};

}  // namespace semcortex::rsa
