#pragma once

#include "semcortex/core/matrix.hpp"

namespace semcortex::rsa {

/// Kendall's tau of every brain with every model, tau-b with `allow_for_ties` and otherwise tau-a. Rows are
/// centred mid-ranks of the `kept` places, or NaN. With many models it is much quicker than KendallCounter.
void kendall_table(ConstMatrixRefF brains, ConstMatrixRefF models, std::span<const std::uint32_t> kept,
                   bool allow_for_ties, MatrixRefF out);

}  // namespace semcortex::rsa
