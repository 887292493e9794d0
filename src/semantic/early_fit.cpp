#include "semantic/early_fit.hpp"

#include <map>

#include "semcortex/core/error.hpp"
#include "semcortex/encoding/ridge.hpp"
#include "semcortex/numeric/products.hpp"
#include "semcortex/numeric/single_precision.hpp"
#include "semcortex/semantic/identification.hpp"

namespace semcortex::semantic {
namespace {

constexpr numeric::Product row_by_row{.transpose_b = true};

/// Without the null directions. Floats do where every penalty is a thousand times their rounding error.
numeric::Spectrum spectrum_for_ridge(Matrix gram, double least_penalty) {
  const Index side = gram.rows();
  numeric::Spectrum spectrum = least_penalty > 6e-5 * gram.norm()
                                   ? numeric::rough_leading_spectrum(gram.cast<float>(), side)
                                   : numeric::symmetric_spectrum(std::move(gram));
  const Index rank = encoding::discard_null_values(spectrum.values, spectrum.values[0]);
  if (rank == 0) throw InputError("no feature varies before the last tenth of the training samples");
  spectrum.values.conservativeResize(rank);
  spectrum.vectors.conservativeResize(rank, Eigen::NoChange);
  return spectrum;
}

/// In double, as a strong penalty leaves predictions whose squares are too small for a float.
Vector row_correlations(const EarlyFit::Series& series) {
  Vector r(series.observed.rows());
  Eigen::RowVectorXd observed;
  Eigen::RowVectorXd predicted;
  for (Index voxel = 0; voxel < r.size(); ++voxel) {
    observed = series.observed.row(voxel).cast<double>();
    predicted = series.predicted.row(voxel).cast<double>();
    observed.array() -= observed.mean();
    predicted.array() -= predicted.mean();
    r[voxel] = observed.dot(predicted) / (observed.norm() * predicted.norm());
  }
  return r;
}

}  // namespace

EarlyFit::EarlyFit(const encoding::Design& design, encoding::RoundedRowsRef responses,
                   const Vector& penalties)
    : responses_(responses), penalties_(penalties), reserved_(reserved_samples(design.train.rows())) {
  const auto early = design.train.topRows(reserved_.first);
  const bool dual = early.rows() <= early.cols();
  const numeric::Spectrum spectrum = spectrum_for_ridge(
      dual ? numeric::gram_of_rows(early) : numeric::gram_of_columns(early), penalties.minCoeff());
  values_ = spectrum.values;
  projection_ = dual ? MatrixF(spectrum.vectors.transpose().cast<float>())
                     : numeric::product(MatrixF(early.cast<float>()), MatrixF(spectrum.vectors.cast<float>()),
                                        row_by_row);
  Eigen::RowVectorXf lengths = Eigen::RowVectorXf::Constant(values_.size(), 1e-37F);
  for (const auto& sample : projection_.rowwise()) lengths += sample.cwiseAbs2();
  lengths = lengths.cwiseSqrt();
  projection_.array().rowwise() /= lengths.array();

  // What `rows`, which stand for the design's columns from `first` on, make of each column of the projection.
  const auto readout_of = [&](ConstMatrixRef rows, Index first) -> MatrixF {
    const Matrix products =
        dual ? numeric::product(numeric::product(rows, early.middleCols(first, rows.cols()), row_by_row),
                                spectrum.vectors, row_by_row)
             : numeric::product(rows, spectrum.vectors.middleCols(first, rows.cols()), row_by_row);
    return products.cast<float>() * lengths.asDiagonal();
  };
  Matrix later(reserved_.count + design.test.rows(), design.columns());
  later << design.train.bottomRows(reserved_.count), design.test;
  // The nuisance's terms are its weights or, if those are more, its prediction of each later sample.
  const Index count = std::min(design.nuisance_columns(), later.rows());
  Matrix series = later.rightCols(design.nuisance_columns());
  Matrix terms = Matrix::Identity(count, count);
  if (count < series.cols()) std::swap(series, terms);
  nuisance_ = series.cast<float>();
  readout_.resize(count + later.rows(), values_.size());
  readout_.topRows(count) = readout_of(terms, design.modelled_columns);
  readout_.bottomRows(later.rows()) = readout_of(later.leftCols(design.modelled_columns), 0);
}

Eigen::RowVectorXf EarlyFit::gains(double penalty) const {
  return (values_.array() + penalty).inverse().cast<float>().transpose();
}

MatrixF EarlyFit::outputs_of(std::span<const Index> voxels, Index samples) const {
  MatrixF shrunk = encoding::rough_product(responses_, voxels, projection_);
  for (Index row = 0; row < shrunk.rows(); ++row)
    shrunk.row(row).array() *= gains(penalties_[voxels[row]]).array();
  return numeric::product(shrunk, readout(samples), row_by_row);
}

EarlyFit::Series EarlyFit::series_of(std::span<const Index> voxels, ConstMatrixRefF outputs) const {
  const Index samples = outputs.cols() - nuisance_.cols();
  Series series{encoding::restored(responses_, voxels, {0, reserved_.first, samples}),
                outputs.rightCols(samples)};
  if (nuisance_.cols() > 0)
    numeric::multiply(outputs.leftCols(nuisance_.cols()), nuisance_.topRows(samples), series.observed,
                      {.transpose_b = true, .scale = -1, .keep = 1});
  return series;
}

Vector EarlyFit::reserved_r() const {
  Vector r(responses_.rows());
  const auto correlate = [&](std::span<const Index> voxels, const auto& outputs) {
    constexpr Index stretch = 2048;
    for (Index index = 0; index < divide_up(std::ssize(voxels), stretch); ++index) {
      const Block block = block_at(index, stretch, std::ssize(voxels));
      const auto some = voxels.subspan(block.first, block.count);
      r(some) = row_correlations(series_of(some, outputs(some)));
    }
  };
  std::map<double, std::vector<Index>> groups;
  for (Index voxel = 0; voxel < r.size(); ++voxel) groups[penalties_[voxel]].push_back(voxel);
  const Index outputs = readout(reserved_.count).rows();
  const Index saving = values_.size() * (reserved_.first + 2 * outputs) - outputs * reserved_.first;
  const encoding::RoundedRows projection = encoding::rounded(projection_);
  std::vector<Index> others;
  for (const auto& [penalty, voxels] : groups) {
    if (std::ssize(voxels) * saving <= outputs * projection_.size()) {
      others.append_range(voxels);
      continue;
    }
    // So many voxels share this penalty that one matrix from the early samples to the outputs pays.
    const MatrixF shrinking = readout(reserved_.count) * gains(penalty).asDiagonal();
    // A strong penalty would leave it too small to round.
    const float unit = shrinking.cwiseAbs().maxCoeff() + 1e-37F;
    const MatrixF hat =
        encoding::rough_product(projection, sequence(reserved_.first), MatrixF(shrinking.transpose() / unit));
    correlate(voxels, [&](std::span<const Index> some) -> MatrixF {
      return encoding::rough_product(responses_, some, hat) * unit;
    });
  }
  correlate(others, [&](std::span<const Index> some) { return outputs_of(some, reserved_.count); });
  return r;
}

}  // namespace semcortex::semantic
