// Matrices of dissimilarities or similarities, as users save them.
#include <cmath>

#include "inputs/labels.hpp"
#include "semcortex/core/error.hpp"
#include "semcortex/rsa/pairs.hpp"

namespace semcortex::inputs {
namespace {

/// A condensed matrix has no diagonal, and gets one of NaN.
Matrix unfolded(const Matrix& values, const Conditions& conditions, const std::string& place) {
  const Index size = rsa::condition_count(values.size());
  if (std::min(values.rows(), values.cols()) != 1 || rsa::pair_count(size) != values.size())
    throw InputError(
        "{}: is {} x {}, where a square matrix or its upper triangle is needed\nFor a row of features for "
        "each condition, use --model.",
        place, values.rows(), values.cols());
  match_labels({}, size, conditions, place);
  Matrix square = rsa::square_form(values_of(values));
  square.diagonal().setConstant(not_a_number);
  return square;
}

/// Columns go by their own labels where those are the rows' labels; programs often rewrite a header.
Matrix square_for(const io::LabelledMatrix& matrix, const Conditions& conditions, const std::string& place) {
  const Matrix& values = matrix.values;
  if (values.rows() != values.cols()) return unfolded(values, conditions, place);
  const std::vector<std::string>& header = matrix.column_labels;
  const bool header_matches = lacking_from(header, conditions.labels).empty();
  const bool rows_are_named =
      lacking_from(conditions.labels, matrix.row_labels).size() < matrix.row_labels.size();
  const bool header_names_rows = matrix.row_labels.empty() || (header_matches && !rows_are_named);
  const std::vector<Index> rows =
      match_labels(header_names_rows ? header : matrix.row_labels, values.rows(), conditions, place);
  const bool by_header = header_matches && lacking_from(header, matrix.row_labels).empty();
  return values(rows, by_header ? match_labels(header, values.cols(), conditions, place) : rows);
}

void check_symmetric(const Matrix& square, const std::vector<std::string>& labels, const std::string& place) {
  double largest = 0;
  for (Index i = 0; i < square.rows(); ++i)
    for (Index j = 0; j < square.cols(); ++j) {
      if (i != j && !std::isfinite(square(i, j)))
        throw InputError("{}: the value for {} and {} is {}\nEvery pair needs a number, in both triangles.",
                         place, labels[i], labels[j], square(i, j));
      if (i != j) largest = std::max(largest, std::abs(square(i, j)));
    }
  for (Index i = 0; i < square.rows(); ++i)
    for (Index j = i + 1; j < square.cols(); ++j)
      if (std::abs(square(i, j) - square(j, i)) > 1e-5 * largest)
        throw InputError(
            "{0}: is not symmetric\n{1} to {2} is {3}, but {2} to {1} is {4}\nFill in both triangles, or "
            "average the matrix with its transpose.",
            place, labels[i], labels[j], square(i, j), square(j, i));
}

/// Told by the diagonal. One of zeros says nothing if some pairs are below it, as with crossnobis.
void check_kind(const Vector& diagonal, const Vector& pairs, SquareKind kind, const std::string& place,
                const std::string& other_option) {
  if (diagonal.hasNaN()) return;
  const double rounding = 1e-5 * pairs.cwiseAbs().maxCoeff();
  const bool zeros = diagonal.cwiseAbs().maxCoeff() <= rounding;
  if (kind == SquareKind::dissimilarity && !zeros && diagonal.mean() > pairs.mean() + rounding)
    throw InputError("{}: holds similarities: its diagonal is larger than the rest\nGive it with {}.", place,
                     other_option);
  if (kind == SquareKind::similarity && diagonal.mean() < pairs.mean() - rounding &&
      (!zeros || pairs.minCoeff() >= 0))
    throw InputError(
        "{}: holds dissimilarities: its diagonal is smaller than the rest\nGive it with {}. If they are "
        "similarities, put the largest possible value on the diagonal.",
        place, other_option);
}

/// The similarity of a condition to itself, which becomes a dissimilarity of zero.
double self_similarity(const Vector& diagonal, const Vector& pairs) {
  if (diagonal.allFinite() && diagonal.maxCoeff() >= pairs.maxCoeff()) return diagonal.maxCoeff();
  return std::max(1.0, pairs.maxCoeff());
}

}  // namespace

Vector rdm_for(const io::LabelledMatrix& matrix, SquareKind kind, const Conditions& conditions,
               const std::string& place, const std::string& other_option) {
  const Matrix square = square_for(matrix, conditions, place);
  check_symmetric(square, conditions.labels, place);
  Vector pairs = rsa::condensed((square + square.transpose()) / 2);
  check_kind(square.diagonal(), pairs, kind, place, other_option);
  if (kind == SquareKind::similarity) pairs = self_similarity(square.diagonal(), pairs) - pairs.array();
  return pairs;
}

}  // namespace semcortex::inputs
