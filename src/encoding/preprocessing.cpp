#include "semcortex/encoding/preprocessing.hpp"

#include <cmath>

#include "encoding/columns.hpp"
#include "encoding/kernels.hpp"
#include "semcortex/numeric/decompositions.hpp"
#include "semcortex/numeric/products.hpp"

namespace semcortex::encoding {
namespace {

/// Scales centred columns to variance 1. One whose squares do not exceed `least` becomes NaN.
void to_unit_variance(MatrixRefF centred, const Row& least) {
  const Row squares = column_dots(centred, centred);
  const Row scale = (static_cast<double>(centred.rows()) / squares).sqrt();
  const RowF checked = (squares > least && squares.isFinite()).select(scale, not_a_number).cast<float>();
  centred.array().rowwise() *= checked;
}

void clean_run(MatrixRefF run, Index window, const MatrixF* confounds) {
  if (window == 0 && confounds == nullptr) return z_score(run);
  centre_columns(run);
  const Row before = column_dots(run, run);
  if (window > 0) {
    subtract_running_median(run, window);
    centre_columns(run);
  }
  if (confounds != nullptr)
    numeric::multiply(*confounds, numeric::product(*confounds, run), run,
                      {.transpose_a = true, .scale = -1, .keep = 1});
  to_unit_variance(run, before * 1e-10);  // Less than this is rounding error.
}

/// Paulson's normal approximation to the F distribution.
Row z_of_variance_ratio(const Row& ratio, const Row& freedom_above, const Row& freedom_below) {
  const Row above = 2 / (9 * freedom_above);
  const Row below = 2 / (9 * freedom_below);
  const Row root = ratio.min(1e12).pow(1.0 / 3);
  return ((1 - below) * root - (1 - above)) / (below * root.square() + above).sqrt();
}

/// Bartlett's factor: how many samples of autocorrelated series do the work of one in a correlation.
Row samples_per_freedom(std::span<const MatrixF> repeats) {
  const Index samples = repeats.front().rows();
  const auto products_at = [&](Index lag) {
    Row sum = Row::Zero(repeats.front().cols());
    for (const MatrixF& repeat : repeats)
      sum += column_dots(repeat.topRows(samples - lag), repeat.bottomRows(samples - lag));
    return Row(sum / static_cast<double>(samples - lag));
  };
  const Row variance = products_at(0);
  Row factor = Row::Ones(variance.size());
  for (Index lag = 1; lag <= std::min<Index>(16, samples / 4); ++lag)
    factor += 2 * autoregression(products_at(lag) / variance, samples).square();
  return factor;
}

/// Whether the mean of the repeats varies more than their noise explains, given their autocorrelation.
Eigen::Array<bool, 1, Eigen::Dynamic> is_repeatable(std::span<const MatrixF> repeats, const MatrixF& mean) {
  const auto count = static_cast<double>(repeats.size());
  Row noise = Row::Constant(mean.cols(), 1e-12);
  for (const MatrixF& repeat : repeats) {
    const MatrixF residual = repeat - mean;
    noise += column_dots(residual, residual);
  }
  const Row freedom = static_cast<double>(mean.rows() - 1) / samples_per_freedom(repeats);
  const Row ratio = count * (count - 1) * column_dots(mean, mean) / noise;
  return z_of_variance_ratio(ratio, freedom, (count - 1) * freedom) > 1.645;
}

void add_noise_ceiling(std::span<const MatrixF> repeats, TestResponses& test) {
  const auto count = static_cast<double>(repeats.size());
  const Row mean_variance = column_dots(test.mean, test.mean) / static_cast<double>(test.mean.rows());
  const Row signal = (count * mean_variance - 1) / (count - 1);  // Each repeat has variance 1.
  const Row ceiling = (signal < 0).select(0.0, (signal / mean_variance).sqrt());
  test.ceiling = ceiling.cast<float>().transpose();
  test.reliable_ceiling = (is_repeatable(repeats, test.mean) && signal > 0)
                              .select(ceiling, not_a_number)
                              .cast<float>()
                              .transpose();
}

}  // namespace

Index median_window(double seconds, double tr_seconds) {
  return 2 * static_cast<Index>(std::floor(seconds / tr_seconds / 2 + 0.05)) + 1;
}

void subtract_running_median(MatrixRefF run, Index window) {
  subtract_medians({run.data(), run.rows(), run.cols(), run.outerStride()}, window);
}

void z_score(MatrixRefF run) {
  centre_columns(run);
  to_unit_variance(run, Row::Zero(run.cols()));
}

MatrixF confound_basis(const Matrix& confounds, Index window) {
  MatrixF standard = confounds.cast<float>();
  clean_run(standard, window, nullptr);
  const std::vector<Index> varying = usable_voxels(standard);
  if (varying.empty()) return {0, confounds.rows()};
  const numeric::Svd svd = numeric::thin_svd(standard(Eigen::all, varying).transpose().cast<double>());
  return svd.right.topRows((svd.values.array() > svd.values[0] * 1e-6).count()).cast<float>();
}

void clean(MatrixRefF responses, const Cleaning& cleaning) {
  RowF missing = RowF::Zero(responses.cols());
  for (const Block& run : cleaning.runs) {
    clean_run(rows_in(responses, run), cleaning.window,
              cleaning.confounds.empty() ? nullptr : &cleaning.confounds[run.index]);
    missing += 0 * responses.row(run.first).array();
  }
  if (missing.hasNaN()) responses.array().rowwise() += missing;
}

std::vector<Index> usable_voxels(ConstMatrixRefF cleaned) {
  std::vector<Index> voxels = sequence(cleaned.cols());
  std::erase_if(voxels, [&](Index voxel) { return std::isnan(cleaned(0, voxel)); });
  return voxels;
}

TestResponses average_repeats(std::span<const MatrixF> repeats, const Runs& runs) {
  const VectorF unknown = VectorF::Constant(repeats.front().cols(), not_a_number_f);
  TestResponses test{repeats.front(), unknown, unknown};
  if (repeats.size() == 1) return test;
  for (const MatrixF& repeat : repeats.subspan(1)) test.mean += repeat;
  test.mean /= static_cast<float>(repeats.size());
  add_noise_ceiling(repeats, test);
  clean(test.mean, {runs});
  return test;
}

}  // namespace semcortex::encoding
