#include "semantic/matched_moments.hpp"

#include "semcortex/numeric/decompositions.hpp"
#include "semcortex/numeric/products.hpp"

namespace semcortex::semantic {
namespace {

/// (Axes x (1, axes)) x spaces: the lower triangle of each space's moments, but for its first row.
Matrix moments_by_space(MatrixF& coordinates) {
  constexpr Index stretch = 256;  // Short enough for sums in float.
  const Index axes = coordinates.cols() / spaces_at_once;
  Matrix total = Matrix::Zero(axes * (axes + 1), spaces_at_once);
  MatrixF sums(total.rows(), total.cols());
  for (Index first = 0; first < coordinates.rows(); first += stretch) {
    sums.setZero();
    for (Index voxel = first; voxel < std::min(first + stretch, coordinates.rows()); ++voxel)
      for (Index axis = 0; axis < axes; ++axis) {
        const auto own = lanes_at(&coordinates(voxel, axis * spaces_at_once));
        lanes_at(&sums(axis * (axes + 1), 0)) += own;
        for (Index other = 0; other <= axis; ++other)
          lanes_at(&sums(axis * (axes + 1) + other + 1, 0)) +=
              own * lanes_at(&coordinates(voxel, other * spaces_at_once));
      }
    total += sums.cast<double>();
  }
  return total;
}

/// The little that is added keeps axes apart that differ by no more than the rounding of the sums.
Matrix root_of_moments(const Matrix& lower) {
  Matrix moments = lower.selfadjointView<Eigen::Lower>();
  auto squares = moments.diagonal().tail(moments.rows() - 1);
  squares.array() += 1e-5 * squares.sum() + 1e-30;
  return numeric::cholesky_factor(std::move(moments));
}

/// Laid out as `moments_by_space`.
MatrixF maps_by_space(const Matrix& sums, const Matrix& wanted) {
  const Index axes = wanted.rows() - 1;
  const Matrix wanted_root = root_of_moments(wanted);
  MatrixF maps(sums.rows(), sums.cols());
  Matrix moments = wanted;
  for (Index space = 0; space < sums.cols(); ++space) {
    moments.bottomRows(axes) = sums.col(space).reshaped<Eigen::RowMajor>(axes, axes + 1);
    const Matrix map =
        root_of_moments(moments).triangularView<Eigen::Lower>().solve<Eigen::OnTheRight>(wanted_root);
    maps.col(space) = map.bottomRows(axes).reshaped<Eigen::RowMajor>().cast<float>();
  }
  return maps;
}

}  // namespace

Matrix moments_of(ConstMatrixRefF coordinates, Index counted) {
  Matrix terms = Matrix::Ones(coordinates.rows(), coordinates.cols() + 1);
  terms.rightCols(coordinates.cols()) = coordinates.cast<double>();
  Matrix moments = numeric::gram_of_columns(terms);
  moments(0, 0) = static_cast<double>(counted);
  return moments;
}

void match_moments(MatrixF& coordinates, const Matrix& wanted) {
  const Index axes = wanted.rows() - 1;
  MatrixF maps = maps_by_space(moments_by_space(coordinates), wanted);
  for (Index voxel = 0; voxel < coordinates.rows(); ++voxel) {
    if (coordinates.row(voxel).isZero(0)) continue;
    // The maps are triangular, so they can be applied in place from the last axis.
    for (Index axis = axes - 1; axis >= 0; --axis) {
      Lanes mapped = lanes_at(&maps(axis * (axes + 1), 0));
      for (Index other = 0; other <= axis; ++other)
        mapped += lanes_at(&maps(axis * (axes + 1) + other + 1, 0)) *
                  lanes_at(&coordinates(voxel, other * spaces_at_once));
      lanes_at(&coordinates(voxel, axis * spaces_at_once)) = mapped;
    }
  }
}

}  // namespace semcortex::semantic
