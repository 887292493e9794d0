#include "semcortex/rsa/region_rdms.hpp"

#include <algorithm>
#include <cmath>

#include "semcortex/rsa/classes.hpp"
#include "semcortex/rsa/pairs.hpp"
#include "semcortex/rsa/stable_voxels.hpp"

namespace semcortex::rsa {
namespace {

/// The chosen runs of some voxels: side by side if they are to be kept `apart`, and otherwise their mean.
Matrix gathered(const MatrixF& responses, Index conditions, std::span<const std::int32_t> voxels,
                std::span<const Index> runs, bool apart) {
  const Index count = std::ssize(runs);
  Matrix values(std::ssize(voxels), (apart ? count : 1) * conditions);
  for (Index row = 0; row < values.rows(); ++row) {
    for (Index place = 0; place < count; ++place) {
      const auto run =
          responses.row(voxels[row]).segment(runs[place] * conditions, conditions).cast<double>();
      if (apart || place == 0) {
        values.row(row).segment(place * conditions, conditions) = run;
      } else {
        values.row(row) += run;
      }
    }
    if (!apart && count > 1) values.row(row) /= static_cast<double>(count);
  }
  return values;
}

/// Adds to each row of `rdms` the RDM of so many leading rows of `values`.
void add_leading(const Matrix& values, Index runs, const RegionMethod& method, double weight, Matrix& rdms) {
  const Responses<double> view{values.data(), runs, values.cols() / runs};
  if (rdms.size() == 0) rdms.setZero(std::ssize(method.voxel_counts), pair_count(view.conditions));
  RdmMaker maker(method.distance, method.noise);
  for (Index row = 0; row < rdms.rows(); ++row) {
    const Index count = method.selects() ? std::min(method.voxel_counts[row], values.rows()) : values.rows();
    maker.add(view, sequence<std::int32_t>(count), weight, row_of(rdms, row));
  }
}

void mark_undefined(Matrix& rdms, Distance distance) {
  for (Index row = 0; row < rdms.rows(); ++row)
    if (!varies(row_of(rdms, row), distance)) rdms.row(row).setConstant(not_a_number);
}

}  // namespace

RegionRdms region_rdms(const MatrixF& responses, Index conditions, const RegionMethod& method) {
  const Index runs = responses.cols() / conditions;
  RegionRdms rdms{{}, {}, responses.rows()};
  const auto add = [&](std::vector<std::int32_t> ranking, const std::vector<Index>& used, Index folds) {
    if (method.selects())
      ranking.resize(std::min(std::ranges::max(method.voxel_counts), std::ssize(ranking)));
    const Matrix values = gathered(responses, conditions, ranking, used, needs_runs(method.distance));
    const double weight = 1 / static_cast<double>(folds);
    add_leading(values, values.cols() / conditions, method, weight, rdms.items);
    if (method.class_of.empty()) return;
    add_leading(class_responses(values.cast<float>(), method.class_of).cast<double>(),
                values.cols() / conditions, method, weight, rdms.classes);
  };
  const auto voxels = sequence<std::int32_t>(responses.rows());
  const auto stability = [&] { return Stability({responses.data(), runs, conditions}, voxels); };
  if (method.nested()) {
    const Stability judge = stability();
    for (Index a = 0; a < runs; ++a)
      for (Index b = a + 1; b < runs; ++b) add(judge.ranking(std::array{a, b}), {a, b}, pair_count(runs));
  } else {
    add(method.selects() ? stability().ranking() : voxels, sequence(runs), 1);
  }
  mark_undefined(rdms.items, method.distance);
  mark_undefined(rdms.classes, method.distance);
  return rdms;
}

}  // namespace semcortex::rsa
