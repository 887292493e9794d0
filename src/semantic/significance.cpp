#include "semcortex/semantic/significance.hpp"

#include <cmath>

#include "semcortex/numeric/products.hpp"
#include "semcortex/semantic/components.hpp"
#include "semcortex/stats/multiple_tests.hpp"

namespace semcortex::semantic {
namespace {

MatrixF directions_for(const MatrixF& own_components, const Candidates& candidates) {
  const auto matched = [&](const MatrixF& components) -> MatrixF {
    if (components.hasNaN()) return components;
    return candidates.stimulus(stable_matches(components, candidates.stimulus), Eigen::all);
  };
  MatrixF directions(source_count * own_components.rows(), own_components.cols());
  directions << own_components, matched(own_components), candidates.group, matched(candidates.group),
      candidates.stimulus.topRows(own_components.rows());
  return directions;
}

Matrix divided_with_penalty(Matrix rows, Matrix gram, double penalty) {
  // A penalty below the rounding error would leave the null directions without one.
  gram.diagonal().array() += std::max(penalty, 1e-13 * gram.trace());
  return numeric::divided_by_positive_definite(std::move(rows), std::move(gram));
}

/// Evenly spaced circular shifts, one a row, the first of which is none.
MatrixF shifts_of(std::span<const float> course, Index shifts) {
  MatrixF shifted(std::min(shifts + 1, std::ssize(course)), std::ssize(course));
  for (Index step = 0; step < shifted.rows(); ++step)
    std::ranges::rotate_copy(course, course.begin() + step * shifted.cols() / shifted.rows(),
                             row_of(shifted, step).begin());
  return shifted;
}

float share_reaching_first(const VectorF& values) {
  return (values.array() >= values[0]).cast<float>().mean();
}

}  // namespace

MatrixF squared_scores(ConstMatrixRefF weights, const Candidates& candidates) {
  const Eigen::RowVectorXf mean = numeric::product(MatrixF(MatrixF::Ones(1, weights.rows())), weights) /
                                  static_cast<float>(weights.rows());
  MatrixF squares(weights.rows(), source_count * candidates.group.rows() + 1);
  for (const Index half : {0, 1}) {
    const auto voxels = Eigen::seq(half, weights.rows() - 1, 2);
    const MatrixF centred = weights(voxels, Eigen::all).rowwise() - mean;
    const MatrixF directions = directions_for(candidates.halves.at(1 - half), candidates);
    squares(voxels, Eigen::seqN(0, directions.rows())) =
        numeric::product(centred, directions, {.transpose_b = true}).cwiseAbs2();
    squares(voxels, directions.rows()) = centred.rowwise().squaredNorm();
  }
  return squares;
}

MatrixF explained_shares(ConstMatrixRefF squares, ConstMatrixRefF counts) {
  const MatrixF sums = numeric::product(counts, squares);
  return sums.leftCols(sums.cols() - 1).array().colwise() / sums.col(sums.cols() - 1).array();
}

MatrixF weight_operator(const encoding::Design& design, Index delays, double penalty) {
  const Index features = design.modelled_columns / delays;
  const Matrix& x = design.train;
  const auto share = 1 / static_cast<double>(delays);
  Matrix mean_over_delays = Matrix::Zero(features, std::min(x.rows(), x.cols()));
  if (x.rows() < x.cols()) {
    for (Index delay = 0; delay < delays; ++delay)
      mean_over_delays += share * x.middleCols(delay * features, features).transpose();
    return divided_with_penalty(std::move(mean_over_delays), numeric::gram_of_rows(x), penalty).cast<float>();
  }
  for (Index delay = 0; delay < delays; ++delay)
    mean_over_delays.middleCols(delay * features, features).diagonal().setConstant(share);
  const Matrix by_column =
      divided_with_penalty(std::move(mean_over_delays), numeric::gram_of_columns(x), penalty);
  return numeric::product(by_column, x, {.transpose_b = true}).cast<float>();
}

VectorF shift_p(ConstMatrixRefF components, ConstMatrixRefF to_weights, ConstMatrixRefF responses,
                Index shifts) {
  if (components.hasNaN()) return VectorF::Constant(components.rows(), not_a_number_f);
  MatrixF courses = numeric::product(components, to_weights);
  for (auto course : courses.rowwise()) course.stableNormalize();
  const MatrixF centred = responses.colwise() - responses.rowwise().mean();
  VectorF p(courses.rows());
  for (Index at = 0; at < p.size(); ++at)
    p[at] = share_reaching_first(
        numeric::product(shifts_of(row_of(courses, at), shifts), centred).rowwise().squaredNorm());
  return p;
}

VectorF own_shift_p(Index components, ConstMatrixRefF to_weights, ConstMatrixRefF stimuli,
                    ConstMatrixRefF responses, Index shifts) {
  const Index early = responses.rows() / 2;
  // Without a gap, noise that carries over from one half to the other would pass for a prediction.
  const Index late = early - responses.rows() / 20;
  MatrixF weights = numeric::product(responses.topRows(early), to_weights.leftCols(early),
                                     {.transpose_a = true, .transpose_b = true});
  weights.rowwise() -= weights.colwise().mean().eval();
  const MatrixF found = components_of(weights, VectorF::Ones(weights.rows()), components);
  const MatrixF maps = numeric::product(found, weights, {.transpose_b = true});
  const MatrixF map_courses = numeric::product(maps, responses.bottomRows(late), {.transpose_b = true});
  const MatrixF courses = numeric::product(found, stimuli.bottomRows(late), {.transpose_b = true});
  VectorF p(components);
  for (Index at = 0; at < components; ++at)
    p[at] = share_reaching_first(numeric::product(shifts_of(row_of(courses, at), shifts),
                                                  map_courses.middleRows(at, 1), {.transpose_b = true}));
  return p;
}

MatrixF mean_delayed(ConstMatrixRef features, const encoding::Runs& runs, std::span<const Index> delays) {
  const Matrix centred = features.rowwise() - features.colwise().mean();
  MatrixF sum = MatrixF::Zero(features.rows(), features.cols());
  for (const Index delay : delays) sum += encoding::delayed(centred, runs, delay).cast<float>();
  return sum / static_cast<float>(delays.size());
}

double quantile(const Vector& values, double level) {
  std::vector<double> defined(values.begin(), values.end());
  std::erase_if(defined, [](double value) { return std::isnan(value); });
  if (defined.empty()) return not_a_number;
  const double place = level * static_cast<double>(defined.size() - 1);
  const auto below = defined.begin() + static_cast<Index>(place);
  std::ranges::nth_element(defined, below);
  const auto above = below + 1 == defined.end() ? below : std::min_element(below + 1, defined.end());
  return std::lerp(*below, *above, place - std::floor(place));
}

MatrixF standard_errors(ConstMatrixRefF resampled) {
  const MatrixF centred = resampled.rowwise() - resampled.colwise().mean();
  return centred.colwise().norm() / std::sqrt(static_cast<float>(resampled.rows() - 1));
}

double strict_level(Index draws) { return std::max(0.001, stats::permutation_p(0, draws, false)); }

std::vector<ComponentTest> test_components(Source source, ConstMatrixRefF resampled, const VectorF& p_shift,
                                           bool paper_verdict) {
  const Index count = p_shift.size();
  std::vector<ComponentTest> tests(count);
  for (Index component = 0; component < count; ++component) {
    const auto shares = resampled.col(source * count + component).array();
    if (shares.hasNaN()) continue;
    const Index losses = (shares <= resampled.col((source + 1) * count + component).array()).count();
    ComponentTest& test = tests[component];
    test.p_stimulus = stats::permutation_p(static_cast<double>(losses), resampled.rows(), false);
    test.p_shift = p_shift[component];
    test.beats_stimulus = test.p_stimulus <= strict_level(resampled.rows());
    const bool beats_shifts =
        test.p_shift <= shift_level(source) && (component == 0 || tests[component - 1].significant);
    test.significant = test.beats_stimulus && (paper_verdict || beats_shifts);
  }
  return tests;
}

Index leading_passing(std::span<const std::vector<ComponentTest>> subjects, bool ComponentTest::* verdict) {
  Index count = 0;
  const auto passes = [&](const std::vector<ComponentTest>& tests) { return tests[count].*verdict; };
  while (count < std::ssize(subjects.front()) &&
         2 * std::ranges::count_if(subjects, passes) > std::ssize(subjects))
    ++count;
  return count;
}

}  // namespace semcortex::semantic
