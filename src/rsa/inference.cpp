#include "semcortex/rsa/inference.hpp"

#include <cmath>

#include "semcortex/numeric/products.hpp"
#include "semcortex/stats/multiple_tests.hpp"

namespace semcortex::rsa {
namespace {

Vector samples_of(const Level& level, const LevelMeasures& measures, Index cell, Index model) {
  const Index width = level.rdms().subjects() + 1;
  return centred_samples(
      measures.bootstrap.col(cell * std::ssize(level.rdms().models) + model).cast<double>(),
      measures.observed(cell, (model + 1) * width - 1));
}

Association association_of(const Level& level, const LevelMeasures& measures, const Shuffles& shuffles,
                           Index cell, Index question) {
  const Index width = level.rdms().subjects() + 1;
  Association result;
  result.rho = measures.observed.row(cell).segment(question * width, width);
  result.p = result.rho;
  const auto counts = measures.at_least.subspan((question * level.rdms().cells() + cell) * width, width);
  for (Index row = 0; row < width; ++row)
    if (!std::isnan(result.rho[row]))
      result.p[row] =
          stats::permutation_p(static_cast<double>(counts[row]), shuffles.count(), shuffles.exhaustive());
  result.mean_rho = result.rho.head(width - 1).mean();
  result.over_subjects = stats::one_sample_t(values_of(result.subjects_z()), stats::Tail::upper);
  if (level.questions()[question].kind == Question::Kind::plain)
    result.interval = summarise_bootstrap(samples_of(level, measures, cell, question));
  return result;
}

/// T2's variance is that of a product-moment correlation.
bool has_t2(Comparison how) {
  return how == Comparison::spearman || how == Comparison::pearson || how == Comparison::rho_a;
}

Vector z_differences(const CellResult& cell, const Contrast& contrast) {
  return cell.associations[contrast.a].subjects_z() - cell.associations[contrast.b].subjects_z();
}

void add_contrasts(const Level& level, const LevelMeasures& measures, const Matrix& between_models,
                   Index cell, CellResult& result) {
  for (Index a = 0; a < between_models.rows(); ++a)
    for (Index b = a + 1; b < between_models.rows(); ++b) {
      const double rho_a = result.associations[a].group_rho();
      const double rho_b = result.associations[b].group_rho();
      Contrast& contrast = result.contrasts.emplace_back();
      contrast.a = a;
      contrast.b = b;
      contrast.difference = rho_a - rho_b;
      if (has_t2(level.comparer().how()))
        contrast.t2 = stats::steiger_t2(rho_a, rho_b, between_models(a, b), level.rdms().pairs());
      contrast.bootstrap =
          summarise_bootstrap(samples_of(level, measures, cell, a) - samples_of(level, measures, cell, b));
      contrast.over_subjects =
          stats::one_sample_t(values_of(z_differences(result, contrast)), stats::Tail::both);
    }
}

template <class Test>
void control_discoveries(const std::vector<Test*>& family, double (*p_of)(const Test&)) {
  std::vector<double> p;
  std::vector<double> p_over_subjects;
  for (const Test* test : family) {
    p.push_back(p_of(*test));
    p_over_subjects.push_back(test->over_subjects.p);
  }
  const Vector q = stats::fdr_q(p);
  const Vector q_over_subjects = stats::fdr_q(p_over_subjects);
  for (Index i = 0; i < q.size(); ++i) {
    family[i]->q = q[i];
    family[i]->q_over_subjects = q_over_subjects[i];
  }
}

void finish_associations(std::vector<CellResult>& cells, const std::vector<Question>& questions) {
  for (const auto kind : {Question::Kind::plain, Question::Kind::partial, Question::Kind::residual}) {
    std::vector<Association*> family;
    for (CellResult& cell : cells)
      for (std::size_t question = 0; question < questions.size(); ++question)
        if (questions[question].kind == kind) family.push_back(&cell.associations[question]);
    control_discoveries<Association>(family, [](const Association& test) { return test.group_p(); });
  }
}

void finish_contrasts(std::vector<CellResult>& cells, Index subjects, const SignFlips& flips,
                      DifferenceTest decider) {
  std::vector<Contrast*> family;
  Matrix effects(cells.size() * cells.front().contrasts.size(), subjects);
  for (CellResult& cell : cells)
    for (Contrast& contrast : cell.contrasts) {
      contrast.p = decider == DifferenceTest::t2 ? contrast.t2.p : contrast.bootstrap.p;
      effects.row(std::ssize(family)) = z_differences(cell, contrast);
      family.push_back(&contrast);
    }
  const Vector p_flips = sign_flip_p(effects, flips);
  for (Index i = 0; i < p_flips.size(); ++i) family[i]->p_flips = p_flips[i];
  control_discoveries<Contrast>(family, [](const Contrast& test) { return test.p; });
}

}  // namespace

Vector sign_flip_p(ConstMatrixRef effects, const SignFlips& flips) {
  constexpr Index flips_at_once = 256;
  if (effects.cols() < 2 || effects.rows() == 0) return Vector::Constant(effects.rows(), not_a_number);
  const Vector to_reach = effects.rowwise().sum().cwiseAbs().array() - 1e-12;
  Vector at_least = 0 * to_reach;  // NaN where an effect is.
  for (Index index = 0; index < divide_up(flips.count(), flips_at_once); ++index) {
    const Block block = block_at(index, flips_at_once, flips.count());
    Matrix signs(block.count, effects.cols());
    for (Index flip = 0; flip < block.count; ++flip) flips.fill(block.first + flip, row_of(signs, flip));
    const Matrix sums = numeric::product(effects, signs, {.transpose_b = true});
    for (Index test = 0; test < sums.rows(); ++test)
      at_least[test] += static_cast<double>((sums.row(test).array().abs() >= to_reach[test]).count());
  }
  return at_least.unaryExpr(
      [&](double count) { return stats::permutation_p(count, flips.count(), flips.exhaustive()); });
}

Matrix compare_models(const Level& level) {
  std::vector<Vector> prepared;
  for (const Vector& model : level.rdms().models)
    prepared.push_back(level.comparer().prepare(values_of(model)));
  const Index count = std::ssize(prepared);
  return Matrix::NullaryExpr(
      count, count, [&](Index a, Index b) { return level.comparer().compare(prepared[a], prepared[b]); });
}

std::vector<CellResult> infer(const Level& level, const LevelMeasures& measures, const Shuffles& shuffles,
                              const SignFlips& flips, DifferenceTest decider) {
  const Matrix between_models = compare_models(level);
  std::vector<CellResult> cells(level.rdms().cells());
  for (Index cell = 0; cell < std::ssize(cells); ++cell) {
    for (Index question = 0; question < std::ssize(level.questions()); ++question)
      cells[cell].associations.push_back(association_of(level, measures, shuffles, cell, question));
    add_contrasts(level, measures, between_models, cell, cells[cell]);
    cells[cell].ceiling = {measures.ceilings(cell, 0), measures.ceilings(cell, 1)};
  }
  finish_associations(cells, level.questions());
  finish_contrasts(cells, level.rdms().subjects(), flips, decider);
  return cells;
}

}  // namespace semcortex::rsa
