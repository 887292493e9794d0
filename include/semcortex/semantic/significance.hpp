#pragma once

#include <array>

#include "semcortex/encoding/design.hpp"

namespace semcortex::semantic {

/// The sets of components that are scored on one subject's voxels. A "match" holds the stimulus components
/// that are paired with the set before it.
enum Source : Index { own, own_match, group, group_match, stimulus, source_count };
inline constexpr std::array source_names{"own", "own_match", "group", "group_match", "stimulus"};

struct Candidates {
  std::array<MatrixF, 2> halves;  ///< From the subject's even voxels, and from the odd ones.
  MatrixF group;                  ///< From the other subjects; NaN if there are none.
  MatrixF stimulus;               ///< All of them.
};

/// Voxels x (sources x components + 1): each centred voxel's squared coordinates, and last its squared
/// length. A voxel is scored on the own components of the half that it is not in.
MatrixF squared_scores(ConstMatrixRefF weights, const Candidates& candidates);

/// The share of the variance along each source's components, for each row of voxel counts.
MatrixF explained_shares(ConstMatrixRefF squares, ConstMatrixRefF counts);

/// Features x samples: turns a response into its ridge weights, averaged over the delays.
MatrixF weight_operator(const encoding::Design& design, Index delays, double penalty);

/// For each component, the p of the weights' variance along it, against that of weights fitted to circularly
/// shifted responses. The components must not depend on these responses (samples x voxels). Shifts are evenly
/// spaced and move all voxels together, so correlations over time and over space are kept.
VectorF shift_p(ConstMatrixRefF components, ConstMatrixRefF to_weights, ConstMatrixRefF responses,
                Index shifts);

/// A subject's own components are found in the first half of the samples. In the second, the time course of
/// each one's map is compared with the one that it predicts from `stimuli`, at every shift.
VectorF own_shift_p(Index components, ConstMatrixRefF to_weights, ConstMatrixRefF stimuli,
                    ConstMatrixRefF responses, Index shifts);

/// Samples x features: the mean of the delayed copies.
MatrixF mean_delayed(ConstMatrixRef features, const encoding::Runs& runs, std::span<const Index> delays);

/// Linear between the sorted values, as NumPy's is; NaN values are left out.
double quantile(const Vector& values, double level);

/// One row: the standard deviation of each column over the resamples.
MatrixF standard_errors(ConstMatrixRefF resampled);

/// The paper's level of .001, or the least p that so many draws can give.
double strict_level(Index draws);

/// An own component's verdict rests on one subject, and a group component's on most of them.
inline double shift_level(Source source) { return source == own ? 0.005 : 0.01; }

struct ComponentTest {
  double p_stimulus = not_a_number;
  double p_shift = not_a_number;
  bool beats_stimulus = false;
  bool significant = false;
};

/// `resampled` has a row of `explained_shares` for each resample. A component is significant if it beats
/// its stimulus match and, unless `paper_verdict`, the shifts too, as did all the components before it.
std::vector<ComponentTest> test_components(Source source, ConstMatrixRefF resampled, const VectorF& p_shift,
                                           bool paper_verdict);

/// How many components, from the first, have that verdict in more than half of the subjects.
Index leading_passing(std::span<const std::vector<ComponentTest>> subjects, bool ComponentTest::* verdict);

}  // namespace semcortex::semantic
