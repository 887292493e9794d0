#include "semcortex/rsa/searchlight.hpp"

#include <algorithm>

#include "semcortex/rsa/pairs.hpp"

namespace semcortex::rsa {

KeptPairs pairs_between_runs(std::span<const std::vector<Index>> runs_of) {
  KeptPairs kept;
  for (auto first = runs_of.begin(); first != runs_of.end(); ++first) {
    for (auto second = first + 1; second != runs_of.end(); ++second)
      kept.push_back(std::ranges::find_first_of(*first, *second) == first->end() ? 1 : 0);
  }
  return kept;
}

KeptPairs kept_by(std::span<const KeptPairs> of_subjects, Index least) {
  KeptPairs kept(of_subjects.empty() ? 0 : of_subjects[0].size());
  for (std::size_t pair = 0; pair < kept.size(); ++pair) {
    const auto keeps = [&](const KeptPairs& own) { return own[pair] != 0; };
    kept[pair] = std::ranges::count_if(of_subjects, keeps) >= least ? 1 : 0;
  }
  return kept;
}

SphereRdms::SphereRdms(std::function<brain::Members(Index)> around, std::vector<Responses<float>> subjects,
                       Method method)
    : around_(std::move(around)),
      subjects_(std::move(subjects)),
      method_(std::move(method)),
      maker_(method_.distance, method_.noise) {
  if (method_.kept.empty()) return;
  method_.each_subject = true;
  keepers_ = Vector::Zero(std::ssize(method_.kept[0]));
  for (const KeptPairs& own : method_.kept)
    for (Index pair = 0; pair < keepers_.size(); ++pair) keepers_[pair] += own[pair];
}

void SphereRdms::blank_if_undefined(std::span<double> rdm, Index size) const {
  if (size < fewest_voxels(method_.distance) || !varies(rdm, method_.distance))
    std::ranges::fill(rdm, not_a_number);
}

// Summed in the same steps as without the subjects' own RDMs, so that asking for them changes no map.
void SphereRdms::average(ConstMatrixRef subjects, std::span<double> group) const {
  Eigen::Map<Vector> mean(group.data(), std::ssize(group));
  for (Index subject = 0; subject < subjects.rows(); ++subject) {
    if (method_.kept.empty()) {
      mean += (1 / static_cast<double>(subjects.rows())) * subjects.row(subject);
      continue;
    }
    for (Index pair = 0; pair < mean.size(); ++pair)
      mean[pair] += method_.kept[subject][pair] != 0 ? subjects(subject, pair) / keepers_[pair] : 0.0;
  }
}

void SphereRdms::visit(Block spheres, const std::function<void(const Sphere&)>& take) {
  const Index pairs = pair_count(subjects_.at(0).conditions);
  const Index own_rows = method_.each_subject ? std::ssize(subjects_) : 0;
  const double weight = method_.each_subject ? 1 : 1 / static_cast<double>(subjects_.size());
  // A few neighbouring spheres at a time, so that each subject's voxels are still in the cache for the next.
  const Index at_once = std::clamp<Index>((Index{1} << 14) / (pairs * (own_rows + 1)), 1, 16);
  Matrix groups(at_once, pairs);
  Matrix own(at_once * own_rows, pairs);
  std::vector<brain::Members> members(at_once);
  for (Index index = 0; index * at_once < spheres.count; ++index) {
    const Block some = block_at(index, at_once, spheres.count);
    groups.setZero();
    own.setZero();
    for (Index i = 0; i < some.count; ++i) members[i] = around_(spheres.first + some.first + i);
    for (Index subject = 0; subject < std::ssize(subjects_); ++subject) {
      for (Index i = 0; i < some.count; ++i)
        maker_.add(subjects_[subject], members[i], weight,
                   own_rows > 0 ? row_of(own, i * own_rows + subject) : row_of(groups, i));
    }
    for (Index i = 0; i < some.count; ++i) {
      const Index size = std::ssize(members[i]);
      const ConstMapOf<double> subjects(own.data() + i * own_rows * pairs, own_rows, pairs);
      average(subjects, row_of(groups, i));
      blank_if_undefined(row_of(groups, i), size);
      for (Index row = 0; row < own_rows; ++row) blank_if_undefined(row_of(own, i * own_rows + row), size);
      if (keepers_.size() > 0)
        groups.row(i) = (keepers_.array() > 0).select(groups.row(i).transpose(), not_a_number);
      take({spheres.first + some.first + i, size, row_of(groups, i), subjects});
    }
  }
}

}  // namespace semcortex::rsa
