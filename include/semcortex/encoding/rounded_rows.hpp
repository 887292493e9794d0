#pragma once

#include <cstdint>

#include "semcortex/core/matrix.hpp"

// Finite rows in 16 bits take half the room, and multiply at nearly twice the rate. A row of n values is off
// by about sqrt(n) / 100,000 of its length.
namespace semcortex::encoding {

/// Each row holds its integers, and at its end the bytes of the float that scales them back.
using RoundedRows = MatrixOf<std::int16_t>;
using RoundedRowsRef = const Eigen::Ref<const RoundedRows>&;

Index rounded_width(Index columns);
RoundedRows rounded(ConstMatrixRefF rows);

/// Some columns of the chosen rows, as floats again.
MatrixF restored(RoundedRowsRef rows, std::span<const Index> chosen, const Block& columns);

/// The chosen rows, as far as `right` has rows, times `right`, whose columns are rounded likewise.
MatrixF rough_product(RoundedRowsRef rows, std::span<const Index> chosen, ConstMatrixRefF right);

}  // namespace semcortex::encoding
