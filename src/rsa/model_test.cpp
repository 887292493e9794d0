#include "semcortex/rsa/model_test.hpp"

#include "semcortex/core/error.hpp"
#include "semcortex/rsa/pairs.hpp"

namespace semcortex::rsa {
namespace {

/// What the orthonormal rows of `basis` leave of a prepared RDM, at unit length. NaN if they leave nothing.
Vector unit_residual(Vector values, ConstMatrixRef basis) {
  if (basis.rows() == 0) return values;
  for (const auto& row : basis.rowwise()) values -= row.dot(values) * row.transpose();
  const double length = values.norm();
  return values * (length > 1e-7 ? 1 / length : not_a_number);
}

/// Residuals of brain and model tend to be large in the same pairs, where the controls say least. Their
/// product then varies more than shuffles show, and by so much for each brain.
VectorF widening(ConstMatrixRefF brains, const Vector& model) {
  const Eigen::RowVectorXf weights =
      (model.cwiseAbs2() * static_cast<double>((model.array() != 0).count())).cast<float>();
  VectorF variances(brains.rows());
  for (Index row = 0; row < brains.rows(); ++row) variances[row] = brains.row(row).cwiseAbs2().dot(weights);
  return variances.cwiseMax(1.0F).cwiseSqrt();
}

void write_relabelled(const MatrixF& square, std::span<const Index> order, float* out) {
  for (std::size_t i = 0; i < order.size(); ++i) {
    const float* const source = &square(order[i], 0);
#pragma GCC unroll 4
    for (const Index other : order.subspan(i + 1)) *out++ = source[other];
  }
}

}  // namespace

ModelTest::ModelTest(Comparer comparer, std::span<const double> model, std::vector<Vector> controls)
    : comparer_(std::move(comparer)), rdms_(std::move(controls)) {
  ensure(rdms_.empty() || is_dot_product(comparer_.how()), "a dot-product comparison for a partial one");
  rdms_.insert(rdms_.begin(), as_vector(model));
  design_ = design_for(sequence(condition_count(std::ssize(model))));
  for (Index row = 0; row < design_.rows() && comparer_.treats_pairs_alike(); ++row)
    squares_.emplace_back(square_form(row_of(design_, row)).cast<float>());
}

Matrix ModelTest::design_for(std::span<const Index> order) const {
  const Index count = std::ssize(rdms_);
  Matrix design(count, comparer_.pairs());
  for (Index row = count - 1; row >= 0; --row) {
    Vector prepared = comparer_.prepare(values_of(relabelled(values_of(rdms_[row]), order)));
    if (count > 1) prepared.normalize();
    design.row(row) = unit_residual(std::move(prepared), design.bottomRows(count - 1 - row));
    if (row > 0 && design.row(row).hasNaN()) design.row(row).setZero();  // A control that adds nothing.
  }
  return design;
}

Vector ModelTest::brain_side(Vector prepared) const {
  return unit_residual(std::move(prepared), design_.bottomRows(design_.rows() - 1));
}

double ModelTest::observed(const Vector& brain_side) const {
  return comparer_.compare(brain_side, design_.row(0));
}

MatrixF ModelTest::model_side(const Shuffles& shuffles, Block range) const {
  MatrixF rows(design_.rows() * range.count, comparer_.pairs());
  std::vector<Index> order(shuffles.conditions());
  for (Index shuffle = 0; shuffle < range.count; ++shuffle) {
    shuffles.fill(range.first + shuffle, order);
    for (Index row = 0; row < std::ssize(squares_); ++row)
      write_relabelled(squares_[row], order, &rows(row * range.count + shuffle, 0));
    if (squares_.empty())
      rows(Eigen::seqN(shuffle, design_.rows(), range.count), Eigen::all) = design_for(order).cast<float>();
  }
  return rows;
}

// Moving the whole design one way is moving the brain's residual the other. That residual then overlaps
// the controls, so it is regressed on them again, which only changes its length.
MatrixF ModelTest::shuffled(ConstMatrixRefF brains, ConstMatrixRefF model_side) const {
  MatrixF products(brains.rows(), model_side.rows());
  comparer_.compare_rows(brains, model_side, products);
  if (design_.rows() == 1) return products;
  const Index count = model_side.rows() / design_.rows();
  MatrixF left = MatrixF::Ones(brains.rows(), count);
  for (Index row = 1; row < design_.rows(); ++row)
    left -= products.middleCols(row * count, count).cwiseAbs2();
  return widening(brains, design_.row(0)).asDiagonal() *
         products.leftCols(count).cwiseQuotient(left.cwiseMax(1e-6F).cwiseSqrt());
}

}  // namespace semcortex::rsa
