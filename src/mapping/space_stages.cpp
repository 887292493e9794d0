#include "mapping/space_stages.hpp"

#include "semcortex/numeric/products.hpp"
#include "semcortex/semantic/components.hpp"
#include "semcortex/semantic/identification.hpp"
#include "semcortex/semantic/significance.hpp"
#include "semcortex/voxelwise/responses.hpp"

namespace semcortex::mapping {
namespace {

constexpr Index weights_per_block = 512;
constexpr Index most_shifted_voxels = 1000;

MatrixF packed_spectrum(std::span<const semantic::Scatter> parts, Index count) {
  const numeric::Spectrum spectrum = semantic::principal_components(semantic::covariance_of(parts), count);
  MatrixF both(count, spectrum.vectors.cols() + 1);
  both << spectrum.values.cast<float>(), spectrum.vectors.cast<float>();
  return both;
}

MatrixF stimulus_spectrum(const voxelwise::Experiment& experiment) {
  const MatrixF stimuli = semantic::modelled_features(experiment.spaces).train.cast<float>();
  const MatrixF scatter = semantic::scatter_of(stimuli, VectorF::Ones(stimuli.rows()));
  return packed_spectrum(
      std::array{semantic::Scatter{stimuli.rows(), {scatter.data(), scatter.rows(), scatter.cols()}}},
      stimuli.cols());
}

std::vector<Index> evenly_among(const std::vector<Index>& voxels, Index most) {
  std::vector<Index> chosen(std::min(most, std::ssize(voxels)));
  for (std::size_t at = 0; at < chosen.size(); ++at) chosen[at] = voxels[at * voxels.size() / chosen.size()];
  return chosen;
}

class SpaceStages {
 public:
  SpaceStages(const SpaceSettings& settings, const Group& group, job::Job& job)
      : settings_(settings), group_(group), job_(job), work_(group.size()) {
    found_.members.resize(group.size());
    for (const Member& member : group.members)
      responses_.emplace_back(member.experiment, job, fmt::format("responses-{}", member.pooled.index + 1));
  }

  SpaceFindings run(const Hypotheses& hypotheses) {
    // The stimuli's long tasks share a stage with many short ones, unless the weights wait for them.
    Tasks stimuli;
    Tasks scatters;
    add_stimuli(group_.refits ? stimuli : scatters);
    stimuli.run(job_, "stimuli");
    gather_weights();
    add_scatters(scatters);
    scatters.run(job_, "scatters");
    find_components();
    score();
    resample_scores();
    if (!hypotheses.names.empty()) resample_hypotheses(hypotheses);
    for (const Member& member : group_.members) place_voxels(member);
    return found_;
  }

 private:
  struct Work {
    Tasks::Answer to_weights;
    std::array<Tasks::Answer, 2> scatters;  ///< Of the even voxels and of the odd ones.
    std::array<Tasks::Answer, 2> halves;
  };

  [[nodiscard]] ConstMapOf<float> pooled_weights() const { return found_.weights.matrix<float>("weights"); }
  [[nodiscard]] ConstMapOf<float> weights_of(const Member& member) const {
    return {pooled_weights().row(member.pooled.first).data(), member.pooled.count, group_.features()};
  }

  void add_stimuli(Tasks& tasks) {
    for (const Member& member : group_.members) {
      const Index at = member.pooled.index;
      const voxelwise::Experiment& experiment = member.experiment;
      if (member.design_owner != at) {
        work_[at].to_weights = work_[member.design_owner].to_weights;
        found_.members[at].stimulus = found_.members[member.design_owner].stimulus;
        continue;
      }
      work_[at].to_weights = tasks.add(group_.features(), experiment.samples(), [this, &experiment] {
        return semantic::weight_operator(experiment.design(), std::ssize(experiment.delays), group_.penalty);
      });
      found_.members[at].stimulus = tasks.add(group_.features(), group_.features() + 1,
                                              [&experiment] { return stimulus_spectrum(experiment); });
    }
  }

  [[nodiscard]] MatrixF refitted(const Member& member, std::span<const Index> voxels,
                                 ConstMatrixRefF to_weights) const {
    return numeric::product(responses_[member.pooled.index].read(voxels).train, to_weights,
                            {.transpose_a = true, .transpose_b = true});
  }

  void gather_weights() {
    std::vector<const Member*> owners;
    parallel::Stage stage{
        .name = "weights",
        .unit = "voxels",
        .items = group_.pooled_voxels(),
        .outputs = {parallel::row_per_item<float>("weights", {group_.features()})},
        .may_become_result = true,
        .compute = [&](Block block, parallel::BlockRows& rows) {
          const Member& member = *owners[block.index];
          const auto voxels =
              std::span(member.selected).subspan(block.first - member.pooled.first, block.count);
          rows.matrix<float>("weights") =
              group_.refits ? refitted(member, voxels, *work_[member.pooled.index].to_weights)
                            : member.subject.weights(voxels);
        }};
    for (const Member& member : group_.members)
      for (Index first = member.pooled.first; first < member.pooled.end(); first += weights_per_block) {
        stage.block_starts.push_back(first);
        owners.push_back(&member);
      }
    found_.weights = job_.run(stage);
  }

  void add_scatters(Tasks& tasks) {
    for (const Member& member : group_.members)
      for (const Index half : {0, 1})
        work_[member.pooled.index].scatters.at(half) =
            tasks.add(group_.features() + 1, group_.features(), [this, &member, half] {
              VectorF counts = VectorF::Zero(member.pooled.count);
              counts(Eigen::seq(half, counts.size() - 1, 2)).setOnes();
              return semantic::scatter_of(weights_of(member), counts);
            });
  }

  /// `takes` chooses by subject and half.
  Tasks::Answer add_spectrum(Tasks& tasks, Index count,
                             const std::function<bool(Index, Index)>& takes) const {
    std::vector<semantic::Scatter> parts;
    for (const Member& member : group_.members)
      for (const Index half : {0, 1})
        if (takes(member.pooled.index, half))
          parts.push_back(
              {(member.pooled.count + 1 - half) / 2, *work_[member.pooled.index].scatters.at(half)});
    const Index columns = group_.features() + 1;
    return tasks.add(count, columns, [parts, count, columns] {
      return parts.empty() ? MatrixF(MatrixF::Constant(count, columns, not_a_number_f))
                           : packed_spectrum(parts, count);
    });
  }

  void find_components() {
    Tasks tasks;
    const Index count = group_.components;
    found_.pooled = add_spectrum(tasks, group_.features(), [](Index, Index) { return true; });
    for (Index at = 0; at < group_.size(); ++at) {
      found_.members[at].own =
          add_spectrum(tasks, count, [at](Index subject, Index) { return subject == at; });
      found_.members[at].others =
          add_spectrum(tasks, count, [at](Index subject, Index) { return subject != at; });
      for (const Index own_half : {0, 1})
        work_[at].halves.at(own_half) = add_spectrum(
            tasks, count, [=](Index subject, Index half) { return subject == at && half == own_half; });
    }
    tasks.run(job_, "components");
  }

  [[nodiscard]] MatrixF shift_tests(const Member& member) const {
    const Index at = member.pooled.index;
    const MatrixF responses = responses_[at].read(evenly_among(member.selected, most_shifted_voxels)).train;
    const ConstMapOf<float> to_weights = *work_[at].to_weights;
    const voxelwise::Experiment& shown = group_.members[member.design_owner].experiment;
    const MatrixF stimuli = semantic::mean_delayed(semantic::modelled_features(shown.spaces).train,
                                                   shown.training.runs, shown.delays);
    MatrixF p(2, group_.components);
    p.row(0) = semantic::own_shift_p(p.cols(), to_weights, stimuli, responses, settings_.shifts);
    p.row(1) =
        semantic::shift_p(vectors_in(found_.members[at].others), to_weights, responses, settings_.shifts);
    return p;
  }

  [[nodiscard]] MatrixF squared_scores(const Member& member) const {
    const auto& halves = work_[member.pooled.index].halves;
    const SpaceFindings::OfMember& own = found_.members[member.pooled.index];
    return semantic::squared_scores(
        weights_of(member),
        {{vectors_in(halves[0]), vectors_in(halves[1])}, vectors_in(own.others), vectors_in(own.stimulus)});
  }

  void score() {
    Tasks tasks;  // The longest go first.
    for (const Member& member : group_.members)
      found_.members[member.pooled.index].p_shift =
          tasks.add(2, group_.components, [this, &member] { return shift_tests(member); });
    const Index head = std::min(std::max(semantic::ResampledComponents::head_size, 2 * group_.dimensions),
                                group_.features());
    head_ = tasks.add(group_.pooled_voxels(), head, [this, head] {
      return numeric::product(pooled_weights(), vectors_in(found_.pooled).topRows(head),
                              {.transpose_b = true});
    });
    for (const Member& member : group_.members)
      found_.members[member.pooled.index].squares =
          tasks.add(member.pooled.count, semantic::source_count * group_.components + 1,
                    [this, &member] { return squared_scores(member); });
    tasks.run(job_, "scores");
  }

  [[nodiscard]] MatrixF resample_counts(Index voxels, const std::string& purpose, Block resamples) const {
    MatrixF counts(resamples.count, voxels);
    for (Index row = 0; row < counts.rows(); ++row)
      counts.row(row) =
          semantic::resample_counts(voxels, Random(job_.seed(), purpose, resamples.first + row));
    return counts;
  }

  void resample_scores() {
    const Index width = semantic::source_count * group_.components;
    const auto compute = [&](Block block, parallel::BlockRows& rows) {
      for (const Member& member : group_.members)
        rows.matrix<float>("shares").middleCols(member.pooled.index * width, width) =
            semantic::explained_shares(
                *found_.members[member.pooled.index].squares,
                resample_counts(member.pooled.count, fmt::format("voxels of subject {}", member.pooled.index),
                                block));
    };
    found_.shares = job_.run({.name = "resamples",
                              .unit = "resamples",
                              .items = settings_.resamples,
                              .block_size = 50,
                              .outputs = {parallel::row_per_item<float>("shares", {group_.size(), width})},
                              .compute = compute});
  }

  void resample_hypotheses(const Hypotheses& hypotheses) {
    const semantic::ResampledComponents resampled{pooled_weights(), vectors_in(found_.pooled),
                                                  (*found_.pooled).col(0), *head_};
    const auto compute = [&](Block block, parallel::BlockRows& rows) {
      const MatrixF counts = resample_counts(group_.pooled_voxels(), "pooled voxels", block);
      const MatrixF explained =
          hypotheses.categories.explained_by(hypotheses.values, resampled.of(counts, group_.dimensions));
      std::ranges::copy(values_of(explained), rows.values<float>("explained").begin());
    };
    found_.explained = job_.run({.name = "hypotheses",
                                 .unit = "resamples",
                                 .items = settings_.hypothesis_resamples,
                                 .block_size = 13,
                                 .outputs = {parallel::row_per_item<float>(
                                     "explained", {group_.dimensions, hypotheses.values.rows()})},
                                 .compute = compute});
  }

  void place_voxels(const Member& member) {
    const Index at = member.pooled.index;
    const MatrixF axes = vectors_in(found_.pooled).topRows(group_.dimensions);
    const MatrixF to_coordinates = group_.refits ? numeric::product(axes, *work_[at].to_weights) : MatrixF();
    const auto compute = [&](Block block, parallel::BlockRows& rows) {
      std::vector<Index> voxels(block.count);
      std::iota(voxels.begin(), voxels.end(), block.first);
      rows.matrix<float>("coordinates") =
          group_.refits ? refitted(member, voxels, to_coordinates)
                        : numeric::product(member.subject.weights(voxels), axes, {.transpose_b = true});
    };
    found_.members[at].voxels =
        job_.run({.name = fmt::format("coordinates-{}", at + 1),
                  .unit = "voxels",
                  .items = member.subject.voxels(),
                  .block_size = weights_per_block,
                  .outputs = {parallel::row_per_item<float>("coordinates", {group_.dimensions})},
                  .compute = compute});
  }

  const SpaceSettings& settings_;
  const Group& group_;
  job::Job& job_;
  std::vector<Work> work_;
  std::deque<voxelwise::Responses> responses_;
  Tasks::Answer head_;
  SpaceFindings found_;
};

}  // namespace

SpaceFindings run_space_stages(const SpaceSettings& settings, const Group& group,
                               const Hypotheses& hypotheses, job::Job& job) {
  return SpaceStages(settings, group, job).run(hypotheses);
}

job::Needs needs_of_space(const Group& group) {
  const Index features = group.features();
  Index largest_task = 48 * features * features + 1024 * group.pooled_voxels();
  Index held = 0;
  Index shared = 4 * group.pooled_voxels() * (features + semantic::source_count * group.components + 64);
  Index copies = 0;
  for (const Member& member : group.members) {
    const Index samples = member.experiment.samples();
    const Index columns = features * std::ssize(member.experiment.delays);
    const Index side = std::min(samples, columns);
    largest_task = std::max(
        {largest_task, 8 * (samples * (columns + 3 * features) + 2 * side * side),
         4 * member.pooled.count * features + 16 * most_shifted_voxels * member.experiment.stored_rows()});
    held += member.design_owner == member.pooled.index ? 8 * samples * features : 0;
    shared += 12 * features * features;
    copies += voxelwise::Responses::disk_bytes(member.experiment);
  }
  return {.memory_per_rank = largest_task + held,
          .memory_per_node = shared + held,
          .disk = shared + held + copies,
          .core_seconds = 2e-10 * group.pooled_voxels() * features * features};
}

}  // namespace semcortex::mapping
