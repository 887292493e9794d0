#pragma once

#include "mapping/hypotheses.hpp"
#include "mapping/tasks.hpp"

namespace semcortex::mapping {

/// A spectrum travels as one row a component: its variance, and then its coefficients.
inline auto vectors_in(const Tasks::Answer& spectrum) {
  const ConstMapOf<float> both = *spectrum;
  return Eigen::Map<const MatrixF, 0, Eigen::OuterStride<>>(both.data() + 1, both.rows(), both.cols() - 1,
                                                            Eigen::OuterStride<>(both.cols()));
}

/// What the stages of `semantic-space` find.
struct SpaceFindings {
  struct OfMember {
    Tasks::Answer stimulus;  ///< This and the next two are spectra.
    Tasks::Answer own;
    Tasks::Answer others;
    Tasks::Answer squares;       ///< semantic::squared_scores
    Tasks::Answer p_shift;       ///< Own and group, by components.
    parallel::StageRows voxels;  ///< "coordinates"
  };

  parallel::StageRows weights;
  Tasks::Answer pooled;  ///< The whole spectrum.
  std::vector<OfMember> members;
  parallel::StageRows shares;     ///< For each resample, each subject's semantic::explained_shares.
  parallel::StageRows explained;  ///< For each resample, dimensions x hypotheses.
};

SpaceFindings run_space_stages(const SpaceSettings& settings, const Group& group,
                               const Hypotheses& hypotheses, job::Job& job);

job::Needs needs_of_space(const Group& group);

void publish_space(job::Result& result, const SpaceSettings& settings, const Group& group,
                   const Hypotheses& hypotheses, const SpaceFindings& found);

}  // namespace semcortex::mapping
