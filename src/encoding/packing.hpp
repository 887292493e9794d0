#pragma once

#include "encoding/kernels.hpp"
#include "semcortex/core/matrix.hpp"

// Writes the layouts that kernels.hpp describes.
namespace semcortex::encoding {

std::vector<float> packed(ConstMatrixRef matrix);

/// Fills `quantised_words` words of `out`, which must be zero.
void quantise(ConstMatrixRef matrix, std::span<const Block> segments, float* out);

}  // namespace semcortex::encoding
