#include "semcortex/encoding/rounded_rows.hpp"

#include <cstring>

#include "encoding/kernels.hpp"
#include "semcortex/core/error.hpp"

namespace semcortex::encoding {
namespace {

float scale_of_row(RoundedRowsRef rows, Index row) {
  float scale = 0;
  std::memcpy(&scale, rows.row(row).tail(2).data(), sizeof scale);
  return scale;
}

}  // namespace

Index rounded_width(Index columns) { return 2 * quantised_depth(columns); }

RoundedRows rounded(ConstMatrixRefF rows) {
  RoundedRows levels = RoundedRows::Zero(rows.rows(), rounded_width(rows.cols()));
  for (Index row = 0; row < rows.rows(); ++row) {
    const float scale = rows.row(row).norm() / quantised_norm;
    if (!(scale > 0)) continue;
    // Truncation rounds to the nearest once the values are made positive.
    std::ranges::transform(row_of(rows, row), &levels(row, 0), [inverse = 1 / scale](float value) {
      return static_cast<std::int16_t>(static_cast<int>(value * inverse + 32768.5F) - 32768);
    });
    std::memcpy(levels.row(row).tail(2).data(), &scale, sizeof scale);
  }
  return levels;
}

MatrixF restored(RoundedRowsRef rows, std::span<const Index> chosen, const Block& columns) {
  MatrixF values(std::ssize(chosen), columns.count);
  for (Index at = 0; at < values.rows(); ++at)
    std::ranges::transform(row_of(rows, chosen[at]).subspan(columns.first, columns.count),
                           row_of(values, at).begin(),
                           [scale = scale_of_row(rows, chosen[at])](float level) { return scale * level; });
  return values;
}

MatrixF rough_product(RoundedRowsRef rows, std::span<const Index> chosen, ConstMatrixRefF right) {
  ensure(rounded_width(right.rows()) <= rows.cols(), "rows that are long enough for the product");
  MatrixF product(std::ssize(chosen), right.cols());
  multiply_rounded(strided(rows), chosen, strided(right), strided(product));
  for (Index at = 0; at < product.rows(); ++at) product.row(at) *= scale_of_row(rows, chosen[at]);
  return product;
}

}  // namespace semcortex::encoding
