#include "semcortex/encoding/ridge.hpp"

#include <cmath>

#include "encoding/columns.hpp"
#include "semcortex/core/error.hpp"
#include "semcortex/numeric/products.hpp"

namespace semcortex::encoding {
namespace {

struct Sides {
  double samples, columns, folds, fold_length, penalties, voxels;
};

Sides sides_of(const ProblemSize& size) {
  const auto samples = static_cast<double>(sample_count(size.folds));
  const auto folds = static_cast<double>(size.folds.size());
  double squares = 0;
  for (const Block& fold : size.folds) squares += static_cast<double>(fold.count * fold.count);
  return {samples,           static_cast<double>(size.columns),   folds,
          squares / samples, static_cast<double>(size.penalties), static_cast<double>(size.voxels)};
}

/// An eigendecomposition of side n takes about as long as this many n^3 multiply-adds in float.
constexpr double decomposition_cost = 9;

double primal_cost(const Sides& s) {
  const double per_fold = s.columns * (2 * s.columns + s.penalties * std::min(s.fold_length, s.columns));
  return (s.folds + 1) * decomposition_cost * std::pow(s.columns, 3) +
         s.voxels * (s.samples * s.columns + s.folds * per_fold);
}

double dual_cost(const Sides& s) {
  const double per_sample = 3 * s.samples + std::min(s.penalties, 12.0) * s.fold_length;
  return s.samples * s.samples * (decomposition_cost * s.samples + 12 * s.fold_length) +
         s.voxels * s.samples * per_sample;
}

/// A trace of a strong eigenvector in a weak one would spoil the weights of features in large units.
void remove_traces_of_earlier_rows(Matrix& vectors) {
  const Matrix overlaps = numeric::gram_of_rows(vectors).triangularView<Eigen::StrictlyLower>();
  vectors -= numeric::product(overlaps, vectors);
}

/// The upper triangle of design x design', which is all that the decomposition reads, in bands of rows.
Pieces kernel_of_samples(ConstMatrixRef design, const Workshop& workshop) {
  constexpr Index band = 256;
  const Index side = design.rows();
  std::vector<Index> bytes(divide_up(side, band));
  for (Index index = 0; index < std::ssize(bytes); ++index)
    bytes[index] = block_at(index, band, side).count * side * Index{sizeof(double)};
  return workshop("kernel", bytes, [&](Index index, std::span<std::byte> piece) {
    const Block rows = block_at(index, band, side);
    MapOf<double> products(values_in<double>(piece), rows.count, side);
    products.leftCols(rows.first).setZero();
    numeric::multiply(rows_in(design, rows), design.bottomRows(side - rows.first),
                      products.rightCols(side - rows.first), {.transpose_b = true});
  });
}

/// Stored as the values and then the vectors.
numeric::Spectrum spectrum_of_samples(ConstMatrixRef design, const Workshop& workshop) {
  const Index side = design.rows();
  const Pieces kernel = kernel_of_samples(design, workshop);
  const Pieces stored =
      workshop("decomposition", {(side + 1) * side * Index{sizeof(double)}},
               [&](Index /*piece*/, std::span<std::byte> piece) {
                 const numeric::Spectrum spectrum =
                     numeric::symmetric_spectrum(ConstMapOf<double>(kernel.data<double>(), side, side));
                 MapOf<double>(values_in<double>(piece), side + 1, side) << spectrum.values.transpose(),
                     spectrum.vectors;
               });
  const ConstMapOf<double> both(stored.data<double>(), side + 1, side);
  return {both.row(0).transpose(), both.bottomRows(side)};
}

}  // namespace

Form cheaper_form(const ProblemSize& size) {
  const Sides s = sides_of(size);
  if (s.columns >= s.samples) return Form::dual;
  // With far more samples than columns the dual form's memory is not worth any saving.
  return 4 * s.columns > s.samples && dual_cost(s) < primal_cost(s) ? Form::dual : Form::primal;
}

Index solver_bytes(const ProblemSize& size) {
  const Sides s = sides_of(size);
  const double dual = s.samples * (28 * s.samples + 4 * std::min(s.penalties, 16.0) * s.fold_length);
  const double primal = s.columns * (12 * s.samples + (40 + 8 * s.folds) * s.columns);
  return static_cast<Index>(20 * s.samples * s.columns + (cheaper_form(size) == Form::dual ? dual : primal));
}

Index discard_null_values(Vector& values, double largest) {
  values = (values.array() > largest * 4e-15).select(values, 0.0);
  return (values.array() > 0).count();
}

numeric::Spectrum design_spectrum(ConstMatrixRef design, Form form, const Workshop& workshop) {
  numeric::Spectrum spectrum = form == Form::dual
                                   ? spectrum_of_samples(design, workshop)
                                   : numeric::symmetric_spectrum(numeric::gram_of_columns(design));
  const Index rank = discard_null_values(spectrum.values, spectrum.values[0]);
  if (rank == 0) throw InputError("no feature varies over the training samples");
  if (form == Form::dual) return spectrum;
  const Vector values = spectrum.values.head(rank);
  const Matrix scaled = values.cwiseSqrt().cwiseInverse().asDiagonal() * spectrum.vectors.topRows(rank);
  Matrix vectors = numeric::product(scaled, design, {.transpose_b = true});
  if (values[0] > 1e6 * values[rank - 1]) remove_traces_of_earlier_rows(vectors);
  return {values, std::move(vectors)};
}

Ridge::Ridge(ConstMatrixRef design, const numeric::Spectrum& spectrum, const Workshop& workshop)
    : values_(spectrum.values.head((spectrum.values.array() > 0).count())),
      eigenvectors_(spectrum.vectors.cast<float>()),
      columns_(design.cols()) {
  const Index rank = values_.size();
  const Index stretch = divide_up(rank, 2 * divide_up(rank, 1024));
  std::vector<Index> bytes(divide_up(rank, stretch));
  for (Index index = 0; index < std::ssize(bytes); ++index)
    bytes[index] = block_at(index, stretch, rank).count * columns_ * Index{sizeof(float)};
  directions_ = workshop("directions", bytes, [&](Index index, std::span<std::byte> piece) {
    const Block rows = block_at(index, stretch, rank);
    const Vector scale = rows_in(values_, rows).cwiseSqrt().cwiseInverse();
    MapOf<float>(values_in<float>(piece), rows.count, columns_) =
        (scale.asDiagonal() * numeric::product(rows_in(spectrum.vectors, rows), design)).cast<float>();
  });
}

Ridge::Ridge(ConstMatrixRef design)
    : Ridge(design, design_spectrum(design, design.rows() <= design.cols() ? Form::dual : Form::primal)) {}

MatrixF Ridge::weights(ConstMatrixRefF responses, std::span<const double> penalties) const {
  return expand(shrink(project(responses), penalties));
}

MatrixF Ridge::project(ConstMatrixRefF responses) const { return numeric::product(eigenvectors_, responses); }

MatrixF Ridge::shrink(ConstMatrixRefF projected, std::span<const double> penalties) const {
  ensure(projected.cols() == std::ssize(penalties), "one penalty a voxel");
  const Row penalty = as_vector(penalties).transpose();
  MatrixF shrunk(values_.size(), projected.cols());
  for (Index row = 0; row < shrunk.rows(); ++row)
    shrunk.row(row) =
        projected.row(row).array() * (std::sqrt(values_[row]) / (values_[row] + penalty)).cast<float>();
  return shrunk;
}

MatrixF Ridge::expand(ConstMatrixRefF shrunk) const {
  return numeric::product(shrunk, directions(), {.transpose_a = true});
}

}  // namespace semcortex::encoding
