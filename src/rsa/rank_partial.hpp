#pragma once

#include "semcortex/rsa/model_test.hpp"

namespace semcortex::rsa {

/// What shuffles test for a partial rank correlation of one of `models`. Ranking bends the others' effect, in
/// brain and model alike, which would pass for a fit. So their values are held constant as well as their
/// ranks. It takes brains that a rank comparison has prepared.
ModelTest rank_partial_test(std::span<const Vector> models, Index model,
                            std::span<const std::uint8_t> kept = {});

}  // namespace semcortex::rsa
