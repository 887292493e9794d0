#include "semcortex/inputs/brains.hpp"

#include <algorithm>

#include "inputs/answers.hpp"
#include "semcortex/core/error.hpp"
#include "semcortex/io/cmu_file.hpp"
#include "semcortex/numeric/transposition.hpp"
#include "semcortex/rsa/classes.hpp"
#include "semcortex/rsa/normalise.hpp"

namespace semcortex::inputs {
namespace {

void check_run_count(const std::string& place, const std::string& subject, Index runs,
                     const rsa::RegionMethod& method) {
  if (runs >= method.fewest_runs()) return;
  const std::string need =
      method.selects() ? "--stable-voxels" : "--distance " + cli::name_of(method.distance);
  throw InputError("{}: subject {} has {}, but {} needs at least {}{}", place, subject,
                   runs == 1 ? "one run" : fmt::format("{} runs", runs), need, method.fewest_runs(),
                   method.nested()
                       ? "\nWith crossnobis, voxels are chosen on other runs than the two that are compared."
                       : "");
}

/// The RDMs of the usable voxels among `members`. Unusable ones are NaN in `responses`.
rsa::RegionRdms rdms_of_usable(const MatrixF& responses, std::vector<Index> members, Index conditions,
                               bool zscore, const rsa::RegionMethod& method) {
  const auto left_out = static_cast<Index>(
      std::erase_if(members, [&](Index voxel) { return std::isnan(responses(voxel, 0)); }));
  if (members.empty()) return {{}, {}, 0, left_out};
  if (!zscore && std::ssize(members) == responses.rows())
    return rsa::region_rdms(responses, conditions, method);
  MatrixF usable(std::ssize(members), responses.cols());
  for (Index row = 0; row < usable.rows(); ++row) usable.row(row) = responses.row(members[row]);
  if (zscore) rsa::zscore_voxels(usable, conditions);
  rsa::RegionRdms rdms = rsa::region_rdms(usable, conditions, method);
  rdms.left_out = left_out;
  return rdms;
}

void check_usable(const rsa::RegionRdms& rdms, const std::string& place) {
  if (rdms.voxels == 0)
    throw InputError("{} is empty: each of its voxels is constant or has a missing value", place);
}

class StudyBrains : public Brains {
 public:
  StudyBrains(const BrainSettings& settings, const ModelSettings& models, const rsa::RegionMethod& method,
              const Survey& survey)
      : settings_(&settings),
        study_(chosen_study(*settings.study, models, method, survey)),
        regions_(settings.regions, study_, survey) {
    layout_.regions = regions_.names;
    layout_.warnings = regions_.warnings;
    layout_.files = study_.files;
    layout_.files.append_range(regions_.files);
    for (std::size_t index = 0; index < study_.subjects.size(); ++index) {
      const Subject& subject = study_.subjects[index];
      layout_.subjects.push_back(subject.name);
      const Index columns =
          method.uses_runs() ? std::ssize(subject.volumes) : std::ssize(layout_.conditions.labels);
      layout_.bytes_per_subject = std::max(layout_.bytes_per_subject, 16 * regions_.voxels[index] * columns);
    }
  }

  [[nodiscard]] std::vector<rsa::RegionRdms> rdms_of(Index subject,
                                                     const rsa::RegionMethod& method) const override {
    const std::vector<std::string>& conditions = layout_.conditions.labels;
    const SubjectRegions regions = regions_.of(study_.subjects[subject]);
    const MatrixF responses =
        read_patterns(study_.subjects[subject], conditions, regions.all,
                      {method.uses_runs(), settings_->zscore_volumes, settings_->keep_constant});
    std::vector<rsa::RegionRdms> rdms;
    for (Index region = 0; region < std::ssize(regions.members); ++region) {
      rdms.push_back(rdms_of_usable(responses, regions.members[region], std::ssize(conditions),
                                    settings_->zscore_voxels, method));
      if (region < regions_.required)
        check_usable(rdms.back(), fmt::format("{}: region {} of subject {}", study_.table.string(),
                                              layout_.regions[region], layout_.subjects[subject]));
    }
    return rdms;
  }

 private:
  Study chosen_study(const io::Path& table, const ModelSettings& models, const rsa::RegionMethod& method,
                     const Survey& survey) {
    Study study = read_study(table, survey);
    layout_.conditions = conditions_of_matrix(models, study.conditions, table.string());
    for (const Subject& subject : study.subjects)
      check_run_count(table.string(), subject.name, std::ssize(subject.runs), method);
    select_conditions(study, layout_.conditions.labels, method.uses_runs());
    return study;
  }

  const BrainSettings* settings_;
  Study study_;
  StudyRegions regions_;
};

/// A subject's tables are that subject's runs. A CMU file holds several.
class PatternBrains : public Brains {
 public:
  PatternBrains(const BrainSettings& settings, const ModelSettings& models, const rsa::RegionMethod& method,
                const Survey& survey)
      : settings_(&settings) {
    for (const auto& table : settings.patterns)
      if (!std::ranges::contains(layout_.subjects, table.name)) layout_.subjects.push_back(table.name);
    const io::MatrixSource& first = settings.patterns.front().value;
    const std::vector<std::string> answers = survey(std::ssize(settings.patterns), [&](Index index) {
      const auto& table = settings.patterns[index];
      if (!io::is_cmu_file(table.value))
        check_run_count(
            table.value.describe(), table.name,
            std::ranges::count(settings.patterns, table.name, &cli::Named<io::MatrixSource>::name), method);
      std::string answer;
      if (index == 0)
        append_texts(answer,
                     models.conditions ? std::vector<std::string>() : runs_in(first, {}).front().row_labels);
      return answer;
    });
    std::string_view labels = answers.front();
    layout_.conditions = conditions_of_matrix(models, take_texts(labels), first.describe());
  }

  [[nodiscard]] std::vector<rsa::RegionRdms> rdms_of(Index subject,
                                                     const rsa::RegionMethod& method) const override {
    const std::string& name = layout_.subjects[subject];
    std::vector<MatrixF> runs;
    std::string place;
    for (const auto& table : settings_->patterns) {
      if (table.name != name) continue;
      place = table.value.describe();
      for (const io::LabelledMatrix& run : runs_in(table.value, layout_.conditions.labels)) {
        runs.emplace_back(rows_for(run, layout_.conditions, place).cast<float>());
        if (runs.back().cols() != runs.front().cols())
          throw InputError("{}: has {} voxels, but the first run of {} has {}", place, runs.back().cols(),
                           name, runs.front().cols());
      }
    }
    check_run_count(place, name, std::ssize(runs), method);
    const Index conditions = runs.front().rows();
    const rsa::RegionRdms rdms = rdms_of_usable(responses_of(runs, method), sequence(runs.front().cols()),
                                                conditions, settings_->zscore_voxels, method);
    check_usable(rdms, fmt::format("{}: subject {}", place, name));
    return {rdms};
  }

 private:
  static std::vector<io::LabelledMatrix> runs_in(const io::MatrixSource& source,
                                                 std::span<const std::string> expected) {
    if (io::is_cmu_file(source)) return io::read_cmu_epochs(source.file);
    return {io::read_matrix(source, expected)};
  }

  [[nodiscard]] MatrixF responses_of(const std::vector<MatrixF>& runs,
                                     const rsa::RegionMethod& method) const {
    const Index conditions = runs.front().rows();
    MatrixF responses(runs.front().cols(), std::ssize(runs) * conditions);
    for (Index run = 0; run < std::ssize(runs); ++run)
      numeric::transpose(runs[run], responses.middleCols(run * conditions, conditions));
    rsa::mark_unusable_voxels(responses, settings_->keep_constant);
    if (settings_->zscore_volumes) rsa::zscore_volumes(responses);
    if (method.uses_runs() || runs.size() == 1) return responses;
    return rsa::mean_of_runs(responses, conditions);
  }

  const BrainSettings* settings_;
};

class MatrixBrains : public Brains {
 public:
  MatrixBrains(const BrainSettings& settings, const ModelSettings& models) {
    BrainRdms brains = read_brain_rdms(settings.matrices, models);
    layout_.subjects = brains.names;
    layout_.conditions = brains.conditions;
    rdms_ = std::move(brains.rdms);
  }

  [[nodiscard]] std::vector<rsa::RegionRdms> rdms_of(Index subject,
                                                     const rsa::RegionMethod& method) const override {
    rsa::RegionRdms rdms{rdms_.row(subject), {}};
    if (!method.class_of.empty())
      rdms.classes = rsa::class_rdm(row_of(rdms_, subject), method.class_of).transpose();
    return {rdms};
  }

 private:
  Matrix rdms_;
};

}  // namespace

void BrainSettings::define(cli::Options& options) {
  options.analysis(
      "study", study,
      "A table with one row for each volume: subject, condition, file, and optionally run and volume.");
  regions.define(options);
  options.analysis("patterns", patterns,
                   "A subject's conditions x voxels, or CMU noun file. Repeat a name for each run.");
  matrices.define(options, "a subject");
  options.analysis("zscore-volumes", zscore_volumes,
                   "Standardise each volume over the voxels of --mask, or else of all regions.");
  options.analysis("zscore-voxels", zscore_voxels, "Standardise each voxel over the conditions.");
  options.analysis("keep-constant-voxels", keep_constant,
                   "Keep voxels that never vary, such as zeros outside the brain, as other tools do.");
}

std::unique_ptr<Brains> Brains::open(const BrainSettings& settings, const ModelSettings& models,
                                     const rsa::RegionMethod& method, const Survey& survey) {
  if (std::ranges::count(
          std::array{settings.study.has_value(), !settings.patterns.empty(), settings.matrices.any()},
          true) != 1)
    throw InputError(
        "give the brains in one way: --study, --patterns, or --brain-rdm and --brain-similarity");
  if (settings.study) return std::make_unique<StudyBrains>(settings, models, method, survey);
  if (settings.regions.any())
    throw InputError("masks and atlases need --study: tables and matrices have no place in space");
  if (settings.matrices.any()) return std::make_unique<MatrixBrains>(settings, models);
  return std::make_unique<PatternBrains>(settings, models, method, survey);
}

}  // namespace semcortex::inputs
