#include "semcortex/rsa/hypotheses.hpp"

#include <algorithm>
#include <cmath>

#include "semcortex/stats/multiple_tests.hpp"

namespace semcortex::rsa {
namespace {

/// Judges the hypotheses on one kind of evidence.
struct Judge {
  std::span<const Hypothesis> hypotheses;
  const std::vector<CellResult>* cells;
  const std::vector<Question>* questions;
  double alpha;
  bool over_subjects;

  [[nodiscard]] double p_of(const Verdict& verdict, const Question& question) const {
    const auto index = std::find(questions->begin(), questions->end(), question) - questions->begin();
    const Association& association = (*cells)[verdict.cell].associations[index];
    return over_subjects ? association.over_subjects.p : association.group_p();
  }

  [[nodiscard]] int models_that_fit(const Verdict& verdict) const {
    const auto fits = [&](Index model) {
      return p_of(verdict, {Question::Kind::plain, model}) <= alpha ? 1 : 0;
    };
    return fits(hypotheses[verdict.hypothesis].first) + fits(hypotheses[verdict.hypothesis].second);
  }

  [[nodiscard]] const Contrast& contrast_of(const Verdict& verdict) const {
    const auto models =
        std::minmax(hypotheses[verdict.hypothesis].first, hypotheses[verdict.hypothesis].second);
    return *std::ranges::find_if((*cells)[verdict.cell].contrasts, [&](const Contrast& contrast) {
      return contrast.a == models.first && contrast.b == models.second;
    });
  }

  [[nodiscard]] double p_of(const Verdict& verdict) const {
    const Hypothesis& claim = hypotheses[verdict.hypothesis];
    if (verdict.prediction == Prediction::first_remains)
      return p_of(verdict, {Question::Kind::residual, claim.first, claim.second});
    if (verdict.prediction == Prediction::second_vanishes)
      return p_of(verdict, {Question::Kind::residual, claim.second, claim.first});
    return over_subjects ? contrast_of(verdict).over_subjects.p : contrast_of(verdict).p;
  }

  [[nodiscard]] Outcome outcome_at(const Verdict& verdict, double p) const {
    if (models_that_fit(verdict) == 0) return Outcome::empty;
    if (std::isnan(p)) return Outcome::undecided;
    const bool found = p <= alpha;
    if (verdict.prediction == Prediction::first_remains)
      return found ? Outcome::supported : Outcome::undecided;
    if (verdict.prediction == Prediction::second_vanishes)
      return found ? Outcome::contradicted : Outcome::supported;
    const Hypothesis& claim = hypotheses[verdict.hypothesis];
    if (!found) return claim.equal && models_that_fit(verdict) == 2 ? Outcome::supported : Outcome::undecided;
    const Contrast& contrast = contrast_of(verdict);
    const bool a_leads = (over_subjects ? contrast.over_subjects.statistic : contrast.difference) > 0;
    return !claim.equal && a_leads == (contrast.a == claim.first) ? Outcome::supported
                                                                  : Outcome::contradicted;
  }

  [[nodiscard]] std::vector<Verdict> verdicts(const std::vector<Prediction>& predictions,
                                              Index voxel_counts) const {
    std::vector<Verdict> family;
    for (Index index = 0; index < std::ssize(hypotheses); ++index)
      for (Index count = 0; count < voxel_counts; ++count)
        for (const Prediction prediction : predictions)
          if (prediction == Prediction::difference || !hypotheses[index].equal)
            family.push_back(
                {index, hypotheses[index].region * voxel_counts + count, prediction, over_subjects});
    std::vector<double> tested;
    for (Verdict& verdict : family) {
      verdict.p = p_of(verdict);
      verdict.uncorrected = outcome_at(verdict, verdict.p);
      // Void tests still count: they are chosen by the same data, so the rest are no fair sample of nulls.
      tested.push_back(verdict.uncorrected == Outcome::empty ? 1 : verdict.p);
    }
    const Vector q = stats::fdr_q(tested);
    for (Index i = 0; i < q.size(); ++i) {
      if (family[i].uncorrected != Outcome::empty) family[i].q = q[i];
      family[i].outcome = outcome_at(family[i], q[i]);
    }
    return family;
  }
};

}  // namespace

std::vector<Verdict> judge(std::span<const Hypothesis> hypotheses, const std::vector<CellResult>& cells,
                           const std::vector<Question>& questions, Index voxel_counts, double alpha) {
  std::vector<std::vector<Prediction>> families{{Prediction::difference}};
  if (questions.back().kind == Question::Kind::residual)
    families.push_back({Prediction::first_remains, Prediction::second_vanishes});
  const Index subjects = cells.front().associations.front().rho.size() - 1;
  std::vector<Verdict> all;
  for (const bool over_subjects : {false, true}) {
    if (over_subjects && subjects < 2) break;
    const Judge evidence{hypotheses, &cells, &questions, alpha, over_subjects};
    for (const std::vector<Prediction>& family : families)
      std::ranges::copy(evidence.verdicts(family, voxel_counts), std::back_inserter(all));
  }
  return all;
}

}  // namespace semcortex::rsa
