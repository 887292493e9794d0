#include "semcortex/rsa/region_rdms.hpp"

#include <algorithm>
#include <cmath>

#include "semcortex/rsa/classes.hpp"
#include "semcortex/rsa/pairs.hpp"
#include "semcortex/rsa/stable_voxels.hpp"

namespace semcortex::rsa {
namespace {

/// The conditions or the classes of one region, and their RDMs as they build up.
class RegionLevel {
 public:
  RegionLevel(const MatrixF& responses, Index conditions, const RegionMethod& method)
      : method_(&method),
        responses_(&responses),
        conditions_(conditions),
        maker_(method.distance, method.noise),
        rdms_(Matrix::Zero(std::ssize(method.voxel_counts), pair_count(conditions))) {}

  /// Adds the RDMs of the leading voxels of `ranking`, over the given runs.
  void add(std::span<const std::int32_t> ranking, std::span<const Index> runs, double weight) {
    const std::vector<Index>& counts = method_->voxel_counts;
    const auto leading = [&](Index count) {
      return count == all_voxels ? std::ssize(ranking) : std::min(count, std::ssize(ranking));
    };
    Index most = 0;
    for (const Index count : counts) most = std::max(most, leading(count));
    const Matrix values = gathered(ranking.first(most), runs);
    const Responses<double> view{values.data(), values.cols() / conditions_, conditions_};
    for (Index row = 0; row < rdms_.rows(); ++row)
      maker_.add(view, sequence<std::int32_t>(leading(counts[row])), weight, row_of(rdms_, row));
  }

  Matrix finished() {
    for (Index row = 0; row < rdms_.rows(); ++row)
      if (!rdms_.row(row).allFinite() || !varies(row_of(rdms_, row), method_->distance))
        rdms_.row(row).setConstant(not_a_number);
    return std::move(rdms_);
  }

 private:
  /// The runs side by side if the distance needs them, and otherwise their mean.
  [[nodiscard]] Matrix gathered(std::span<const std::int32_t> voxels, std::span<const Index> runs) const {
    const bool apart = needs_runs(method_->distance);
    const Index count = std::ssize(runs);
    Matrix values = Matrix::Zero(std::ssize(voxels), (apart ? count : 1) * conditions_);
    for (Index row = 0; row < values.rows(); ++row)
      for (Index place = 0; place < count; ++place)
        values.row(row).segment(apart ? place * conditions_ : 0, conditions_) +=
            responses_->row(voxels[row]).segment(runs[place] * conditions_, conditions_).cast<double>();
    if (!apart) values /= static_cast<double>(count);
    return values;
  }

  const RegionMethod* method_;
  const MatrixF* responses_;
  Index conditions_;
  RdmMaker maker_;
  Matrix rdms_;
};

}  // namespace

RegionRdms region_rdms(const MatrixF& responses, Index conditions, const RegionMethod& method) {
  const Index runs = responses.cols() / conditions;
  const MatrixF of_classes =
      method.class_of.empty() ? MatrixF() : class_responses(responses, method.class_of);
  std::vector<RegionLevel> levels{{responses, conditions, method}};
  if (!method.class_of.empty()) levels.emplace_back(of_classes, of_classes.cols() / runs, method);
  const auto add = [&](const std::vector<std::int32_t>& ranking, const std::vector<Index>& used,
                       Index folds) {
    for (RegionLevel& level : levels) level.add(ranking, used, 1 / static_cast<double>(folds));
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
  return {levels.front().finished(), levels.size() > 1 ? levels.back().finished() : Matrix(),
          responses.rows()};
}

}  // namespace semcortex::rsa
