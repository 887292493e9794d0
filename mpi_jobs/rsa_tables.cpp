// The tables and the summary of `semcortex rsa`.
#include <map>

#include "rsa_results.hpp"
#include "semcortex/io/table.hpp"
#include "semcortex/rsa/stacked_results.hpp"

namespace semcortex::rsa_command {
namespace {

using Kind = rsa::Question::Kind;

constexpr std::array outcome_names{"supported", "contradicted", "undecided", "void"};
const char* name_of(rsa::Outcome outcome) { return outcome_names[static_cast<std::size_t>(outcome)]; }

/// A table whose rows start with a level, a region and a number of voxels.
class CellTable {
 public:
  CellTable(const Report& report, std::vector<std::string> columns)
      : report_(&report), table_(headed(std::move(columns))) {}

  template <class... Values>
  void row(const LevelReport& level, Index cell, const Values&... values) {
    table_.row(level.name, report_->region_of(cell), report_->voxels_of(cell), values...);
    filled_ = true;
  }

  void save(job::Result& result, const char* name, bool even_if_empty = false) const {
    if (filled_ || even_if_empty) table_.save(result.file(name));
  }

 private:
  static std::vector<std::string> headed(std::vector<std::string> columns) {
    columns.insert(columns.begin(), {"level", "region", "voxels"});
    return columns;
  }

  const Report* report_;
  io::TableWriter table_;
  bool filled_ = false;
};

template <class Visit>
void for_each_cell(const Report& report, Visit visit) {
  for (const LevelReport& level : report.levels)
    for (Index cell = 0; cell < std::ssize(level.cells); ++cell) visit(level, cell, level.cells[cell]);
}

void write_correlations(const Report& report, job::Result& result) {
  CellTable plain(report, {"subject", "model", "rho", "p"});
  CellTable partial = plain;
  CellTable residual(report, {"subject", "model", "removed", "rho", "p"});
  std::vector<std::string> subjects = report.layout.subjects;
  subjects.emplace_back("group");
  for_each_cell(report, [&](const LevelReport& level, Index cell, const rsa::CellResult& found) {
    for (Index row = 0; row < std::ssize(subjects); ++row)
      for (std::size_t index = 0; index < found.associations.size(); ++index) {
        const auto [kind, model, removed] = level.level->questions()[index];
        const rsa::Association& answer = found.associations[index];
        if (kind == Kind::residual)
          residual.row(level, cell, subjects[row], report.models[model], report.models[removed],
                       answer.rho[row], answer.p[row]);
        else
          (kind == Kind::plain ? plain : partial)
              .row(level, cell, subjects[row], report.models[model], answer.rho[row], answer.p[row]);
      }
  });
  plain.save(result, "correlations.tsv");
  partial.save(result, "partial.tsv");
  residual.save(result, "residuals.tsv");
}

void write_group(const Report& report, job::Result& result) {
  constexpr std::array analyses{"plain", "partial", "residual"};
  CellTable table(report, {"analysis", "model", "removed", "rho", "low", "high", "p", "q", "mean_rho", "t",
                           "p_t", "q_t"});
  CellTable ceilings(report, {"lower", "upper"});
  for_each_cell(report, [&](const LevelReport& level, Index cell, const rsa::CellResult& found) {
    ceilings.row(level, cell, found.ceiling.lower, found.ceiling.upper);
    for (std::size_t index = 0; index < found.associations.size(); ++index) {
      const auto [kind, model, removed] = level.level->questions()[index];
      const rsa::Association& answer = found.associations[index];
      table.row(level, cell, analyses[static_cast<std::size_t>(kind)], report.models[model],
                removed < 0 ? "n/a" : report.models[removed], answer.group_rho(), answer.interval.low,
                answer.interval.high, answer.group_p(), answer.q, answer.mean_rho,
                answer.over_subjects.statistic, answer.over_subjects.p, answer.q_over_subjects);
    }
  });
  table.save(result, "group.tsv");
  ceilings.save(result, "noise_ceilings.tsv");
}

void write_comparisons(const Report& report, job::Result& result) {
  CellTable tests(report, {"model_a", "model_b", "t2", "p_t2", "p_subjects", "p"});
  CellTable sizes(report, {"model_a", "model_b", "difference", "low", "high", "p", "q", "t", "p_t", "q_t"});
  for_each_cell(report, [&](const LevelReport& level, Index cell, const rsa::CellResult& found) {
    for (const rsa::Contrast& pair : found.contrasts) {
      const std::string& a = report.models[pair.a];
      const std::string& b = report.models[pair.b];
      tests.row(level, cell, a, b, pair.t2.statistic, pair.t2.p, pair.p_flips, pair.p);
      sizes.row(level, cell, a, b, pair.difference, pair.bootstrap.low, pair.bootstrap.high, pair.p, pair.q,
                pair.over_subjects.statistic, pair.over_subjects.p, pair.q_over_subjects);
    }
  });
  tests.save(result, "comparisons.tsv", true);
  sizes.save(result, "differences.tsv");
}

std::string describe_prediction(const Report& report, const rsa::Verdict& verdict) {
  const rsa::Hypothesis& claim = report.hypotheses[verdict.hypothesis];
  const std::string& first = report.models[claim.first];
  const std::string& second = report.models[claim.second];
  if (verdict.prediction == rsa::Prediction::first_remains) return fmt::format("{} beyond {}", first, second);
  if (verdict.prediction == rsa::Prediction::second_vanishes)
    return fmt::format("no {} beyond {}", second, first);
  return fmt::format("{} {} {}", first, claim.equal ? '=' : '>', second);
}

void write_hypotheses(const Report& report, job::Result& result) {
  CellTable table(report, {"evidence", "prediction", "p", "q", "outcome", "outcome_uncorrected"});
  std::map<std::tuple<std::string, std::string, Index>, std::array<Index, outcome_names.size()>> counts;
  for (const LevelReport& level : report.levels)
    for (const rsa::Verdict& verdict : level.verdicts) {
      const char* evidence = verdict.over_subjects ? "subjects" : "group";
      table.row(level, verdict.cell, evidence, describe_prediction(report, verdict), verdict.p, verdict.q,
                name_of(verdict.outcome), name_of(verdict.uncorrected));
      const char* analysis = verdict.prediction == rsa::Prediction::difference ? "difference" : "residual";
      ++counts[{analysis, evidence, verdict.hypothesis}][static_cast<std::size_t>(verdict.outcome)];
    }
  if (counts.empty()) return;
  table.save(result, "hypotheses.tsv");
  io::TableWriter totals(
      {"analysis", "evidence", "region", "prediction", "supported", "contradicted", "undecided", "void"});
  std::array<Index, outcome_names.size()> headline{};
  for (const auto& [key, count] : counts) {
    const auto& [analysis, evidence, hypothesis] = key;
    totals.row(analysis, evidence, report.layout.regions[report.hypotheses[hypothesis].region],
               describe_prediction(report, {hypothesis}), count[0], count[1], count[2], count[3]);
    if (analysis == "difference" && evidence == "group")
      std::ranges::transform(headline, count, headline.begin(), std::plus());
  }
  totals.save(result.file("hypothesis_counts.tsv"));
  for (std::size_t i = 0; i < headline.size(); ++i)
    result.summary()["hypotheses"][outcome_names[i]] = headline[i];
  result.finding(
      fmt::format("Tests of the hypotheses on the group, after FDR: {} supported, {} contradicted, {} "
                  "undecided, {} void.",
                  headline[0], headline[1], headline[2], headline[3]));
}

void write_stacked_results(const Report& report, job::Result& result) {
  const Index counts = std::ssize(report.voxel_counts);
  const auto stack = [&](const LevelReport& level, const std::vector<Index>& regions, Index count) {
    return rsa::stack_results(level.cells, regions, counts, count, report.given_models);
  };
  const rsa::Hemispheres sides = rsa::pair_hemispheres(report.layout.regions);
  io::TableWriter hemispheres(
      {"level", "voxels", "n", "mean_left", "mean_right", "rho", "p_rho", "w", "p_w", "p"});
  for (const LevelReport& level : report.levels)
    for (Index count = 0; count < counts; ++count) {
      const auto found =
          rsa::compare_stacks(stack(level, sides.left, count), stack(level, sides.right, count));
      hemispheres.row(
          level.name, report.voxel_counts[count], found.count, found.first_mean, found.second_mean,
          found.correlation.statistic, found.correlation.p, found.wilcoxon.statistic, found.wilcoxon.p,
          rsa::hemisphere_p(level.cells, sides, counts, count, report.given_models, report.flips));
    }
  for (std::size_t i = 0; i < sides.left.size(); ++i)
    result.summary()["hemisphere_pairs"].push_back(
        job::Json::array({report.layout.regions[sides.left[i]], report.layout.regions[sides.right[i]]}));
  if (!sides.left.empty()) hemispheres.save(result.file("hemispheres.tsv"));
  if (report.levels.size() < 2) return;
  const std::vector<Index> all = sequence(std::ssize(report.layout.regions));
  io::TableWriter levels({"voxels", "n", "mean_item", "mean_class", "rho", "p"});
  for (Index count = 0; count < counts; ++count) {
    const auto found =
        rsa::compare_stacks(stack(report.levels[0], all, count), stack(report.levels[1], all, count));
    levels.row(report.voxel_counts[count], found.count, found.first_mean, found.second_mean,
               found.correlation.statistic, found.correlation.p);
  }
  levels.save(result.file("item_against_class.tsv"));
}

void summarise_model(const Report& report, const LevelReport& level, Index model, job::Result& result) {
  std::optional<Index> best;
  Index significant = 0;
  const auto answer = [&](Index cell) -> const rsa::Association& {
    return level.cells[cell].associations[model];
  };
  for (Index cell = 0; cell < std::ssize(level.cells); ++cell) {
    significant += answer(cell).q <= report.alpha ? 1 : 0;
    if (answer(cell).group_rho() > (best ? answer(*best).group_rho() : -2)) best = cell;
  }
  if (!best) return;
  result.summary()["best"][level.name][report.models[model]] = {{"region", report.region_of(*best)},
                                                                {"voxels", report.voxels_of(*best)},
                                                                {"rho", answer(*best).group_rho()},
                                                                {"p", answer(*best).group_p()},
                                                                {"q", answer(*best).q},
                                                                {"significant", significant}};
  result.finding(fmt::format(
      "{}, {} level: best in {} ({} voxels), {} {:.3f}, q = {:.2g}; {} of {} tests pass FDR.",
      report.models[model], level.name, report.region_of(*best), report.voxels_of(*best), report.comparison,
      answer(*best).group_rho(), answer(*best).q, significant, level.cells.size()));
}

}  // namespace

void write_tables(const Report& report, job::Result& result) {
  for (const LevelReport& level : report.levels)
    for (Index model = 0; model < std::ssize(report.models); ++model)
      summarise_model(report, level, model, result);
  write_correlations(report, result);
  write_group(report, result);
  write_comparisons(report, result);
  write_hypotheses(report, result);
  write_stacked_results(report, result);
}

}  // namespace semcortex::rsa_command
