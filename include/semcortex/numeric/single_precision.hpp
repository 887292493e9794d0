#pragma once

#include "semcortex/numeric/decompositions.hpp"

namespace semcortex::numeric {

/// `leading_spectrum` in float, at half the cost: for a matrix that is no more precise than that.
Spectrum rough_leading_spectrum(MatrixF symmetric, Index count);

}  // namespace semcortex::numeric
