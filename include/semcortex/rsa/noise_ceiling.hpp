#pragma once

#include "semcortex/rsa/comparer.hpp"

namespace semcortex::rsa {

/// Bounds on the mean, over subjects, of the comparison that the true model would reach (Nili et al. 2014).
struct NoiseCeiling {
  double lower = not_a_number;  ///< each subject against the pool of the others
  double upper = not_a_number;  ///< each subject against the pool of all
};

/// `rdms` is subjects x pairs. The pool is the mean of ranks for rank comparisons, and otherwise of the
/// prepared RDMs. NaN for a single subject, or if any RDM is undefined.
NoiseCeiling noise_ceiling(const Comparer& comparer, ConstMatrixRef rdms);

}  // namespace semcortex::rsa
