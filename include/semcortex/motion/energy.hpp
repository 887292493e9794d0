#pragma once

#include <optional>

#include "semcortex/core/matrix.hpp"
#include "semcortex/motion/filter_bank.hpp"
#include "semcortex/motion/frames.hpp"

namespace semcortex::motion {

/// A film against the scanner's clock. Frame 0 and sample 0 begin together.
struct Timing {
  Index frames = 0;
  double frames_per_second = 0;
  double tr_seconds = 0;

  [[nodiscard]] double frames_per_sample() const { return frames_per_second * tr_seconds; }
  /// The samples that the film fills, give or take half a frame.
  [[nodiscard]] Index whole_samples() const;
  /// The samples that hold any of so many frames, or of the whole film.
  [[nodiscard]] Index samples_holding(Index frame_count) const;
  [[nodiscard]] Index samples_begun() const { return samples_holding(frames); }
};

/// `asked`, or else the whole samples. Throws InputError if the film or its rate cannot give them.
Index checked_samples(const Timing& timing, std::optional<Index> asked);

/// The frames that `mean_energies` reads for these samples.
Block frames_needed(const Timing& timing, Block samples);

/// Samples x filters: log(quadrature amplitude + 1e-5) of CIE L*, averaged over each sample's time.
/// The screen is black before and after the film. Memory does not grow with the number of frames.
MatrixF mean_energies(const FilterBank& bank, const Timing& timing, Block samples, const FrameSource& read);

/// The total motion energy of each sample: the mean over its filters.
VectorF total_energy(ConstMatrixRefF energies);

}  // namespace semcortex::motion
