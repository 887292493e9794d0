#include "semcortex/decoding/findings.hpp"

#include <algorithm>

#include "semcortex/stats/matches.hpp"
#include "semcortex/stats/multiple_tests.hpp"

namespace semcortex::decoding {
namespace {

/// True classes x decoded classes.
MatrixOf<Index> confusions(const Labelling& decoded, std::span<const Index> class_of) {
  std::vector<Index> groups(class_of.begin(), class_of.end());
  Index count = std::ranges::max(groups) + 1;
  for (Index& group : groups)
    if (group < 0) group = count++;
  MatrixOf<Index> table = MatrixOf<Index>::Zero(count, count);
  for (std::size_t item = 0; item < groups.size(); ++item) ++table(groups[item], groups[decoded[item]]);
  return table;
}

double p_of_renaming(const MatrixOf<Index>& table, Random random) {
  constexpr Index renamings = 9999;
  const Index correct = table.trace();
  std::vector<Index> names = sequence(table.rows());
  double as_good = 0;
  for (Index draw = 0; draw < renamings; ++draw) {
    random.shuffle(std::span(names));
    Index right = 0;
    for (Index group = 0; group < table.rows(); ++group) right += table(group, names[group]);
    as_good += right >= correct ? 1 : 0;
  }
  return stats::permutation_p(as_good, renamings, false);
}

}  // namespace

Accuracy accuracy_of(const Labelling& decoded) {
  Index correct = 0;
  for (Index item = 0; item < std::ssize(decoded); ++item) correct += decoded[item] == item ? 1 : 0;
  return {correct, stats::chance_of_matches(std::vector<Index>(decoded.size(), 1), correct)};
}

Accuracy class_accuracy_of(const Labelling& decoded, std::span<const Index> class_of, Random random) {
  const MatrixOf<Index> table = confusions(decoded, class_of);
  const Eigen::VectorX<Index> sizes = table.rowwise().sum();
  return {table.trace(),
          std::max(stats::chance_of_matches(values_of(sizes), table.trace()), p_of_renaming(table, random))};
}

Vector Case::null_scores() const {
  return Vector::NullaryExpr(nulls(), [&](Index null) { return searches[null + 1].score; });
}

double Case::p_score() const {
  if (nulls() == 0) return not_a_number;
  const Index as_high = (null_scores().array() >= searches.front().score - tie_tolerance).count();
  return stats::permutation_p(static_cast<double>(as_high), nulls(), false);
}

double Case::tied_optima() const {
  return static_cast<double>(proof ? proof->times_found : 1) * decoder.twin_labellings();
}

GroupFindings findings_of_group(std::span<const Case> subjects) {
  const auto count = static_cast<double>(subjects.size());
  GroupFindings group;
  for (const Case& subject : subjects) {
    const Accuracy own = subject.accuracy();
    group.mean_score += subject.best().score / count;
    group.mean_true_score += subject.decoder.true_score() / count;
    group.total = {group.total.correct + own.correct, std::min(group.total.p, count * own.p)};
  }
  return group;
}

}  // namespace semcortex::decoding
