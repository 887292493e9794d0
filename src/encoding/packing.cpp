#include "encoding/packing.hpp"

#include <array>
#include <cmath>
#include <cstring>

namespace semcortex::encoding {
namespace {

/// One row's part of a panel, whose words are `panel_rows` apart.
void quantise_segment(const double* values, Index count, float* out) {
  const double scale = Eigen::Map<const Vector>(values, count).norm() / quantised_norm;
  if (scale < 1e-30) return;
  const auto rounded = [&, inverse = 1 / scale](Index at) {
    return static_cast<std::int16_t>(at < count ? std::lrint(values[at] * inverse) : 0);
  };
  for (Index at = 0; at < count; at += 2, out += panel_rows) {
    const std::array pair{rounded(at), rounded(at + 1)};
    std::memcpy(out, pair.data(), sizeof(float));
  }
  *out = static_cast<float>(scale);
}

}  // namespace

std::vector<float> packed(ConstMatrixRef matrix) {
  std::vector<float> words(round_up(matrix.rows(), panel_rows) * matrix.cols());
  for (Index row = 0; row < matrix.rows(); ++row) {
    float* panel = &words[row / panel_rows * panel_rows * matrix.cols() + row % panel_rows];
    for (Index column = 0; column < matrix.cols(); ++column)
      panel[column * panel_rows] = static_cast<float>(matrix(row, column));
  }
  return words;
}

void quantise(ConstMatrixRef matrix, std::span<const Block> segments, float* out) {
  const Index depth = quantised_depth(segments);
  for (Index row = 0; row < matrix.rows(); ++row) {
    float* words = out + row / panel_rows * panel_rows * depth + row % panel_rows;
    for (const Block& segment : segments) {
      quantise_segment(row_of(matrix, row).data() + segment.first, segment.count, words);
      words += quantised_depth(segment.count) * panel_rows;
    }
  }
}

}  // namespace semcortex::encoding
