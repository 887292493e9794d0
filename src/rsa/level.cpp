#include "semcortex/rsa/level.hpp"

#include "rsa/rank_partial.hpp"
#include "semcortex/numeric/products.hpp"
#include "semcortex/rsa/bootstrap.hpp"
#include "semcortex/rsa/pairs.hpp"
#include "semcortex/stats/classical_tests.hpp"

namespace semcortex::rsa {
namespace {

/// The comparison that orders shuffles in the same way and is the easiest to get exact. A cosine is mostly
/// the product of two means, which no shuffle changes but which would use up a float's digits.
Comparison for_shuffles(Comparison how, const Question& question) {
  if (how == Comparison::rho_a) return Comparison::spearman;
  if (question.kind == Question::Kind::partial) return how;
  if (how == Comparison::cosine) return Comparison::pearson;
  return how == Comparison::whitened_cosine ? Comparison::whitened_pearson : how;
}

/// Calls `work` on stretches of `range` whose shuffled models take a few megabytes.
template <class Work>
void for_each_stretch(Block range, Index pairs, Work work) {
  const Index size = std::clamp<Index>(2'000'000 / pairs / 16 * 16, 16, 512);
  for (Index first = range.first; first < range.end(); first += size)
    work(Block{0, first, std::min(size, range.end() - first)});
}

Vector centred_for_regression(Vector rdm, bool is_correlation) {
  if (is_correlation) rdm = rdm.unaryExpr([](double distance) { return -stats::fisher_z(1 - distance); });
  return rdm.array() - rdm.mean();
}

}  // namespace

std::vector<Question> list_questions(Index models, bool partial, bool residuals) {
  std::vector<Question> questions;
  for (const Index model : sequence(models)) questions.push_back({Question::Kind::plain, model});
  for (const Index model : sequence(partial ? models : 0))
    questions.push_back({Question::Kind::partial, model});
  for (const Index removed : sequence(residuals ? models : 0))
    for (const Index model : sequence(models))
      if (model != removed) questions.push_back({Question::Kind::residual, model, removed});
  return questions;
}

Matrix LevelRdms::with_group(Index cell) const {
  Matrix rows = Matrix::Zero(subjects() + 1, pairs());
  rows.topRows(subjects()) = of_cell(cell);
  for (Index subject = 0; subject < subjects(); ++subject) rows.row(subjects()) += rows.row(subject);
  rows.row(subjects()) /= static_cast<double>(subjects());
  return rows;
}

Level::Level(LevelRdms rdms, Comparison how, std::vector<Question> questions)
    : rdms_(std::move(rdms)),
      comparer_(how, condition_count(rdms_.pairs())),
      questions_(std::move(questions)) {
  for (const Question& question : questions_) tests_.push_back(test_for(question, how));
}

ModelTest Level::test_for(const Question& question, Comparison how) const {
  std::vector<Vector> controls;
  for (Index other = 0; other < std::ssize(rdms_.models); ++other)
    if (question.kind == Question::Kind::partial && other != question.model)
      controls.push_back(rdms_.models[other]);
  return {Comparer(how, condition_count(rdms_.pairs())), values_of(rdms_.models[question.model]), controls};
}

Matrix Level::brains_for(const Question& question, Index cell) const {
  Matrix brains = rdms_.with_group(cell);
  if (question.kind != Question::Kind::residual) return brains;
  const Vector removed =
      centred_for_regression(rdms_.models[question.removed], rdms_.models_are_correlations[question.removed])
          .normalized();
  for (auto row : brains.rowwise()) {
    const Vector brain = centred_for_regression(row, rdms_.brains_are_correlations);
    row = brain - brain.dot(removed) * removed;
    if (row.norm() < 1e-7 * brain.norm()) row.setConstant(not_a_number);
  }
  return brains;
}

Matrix Level::observe(Index cell) const {
  Matrix values(std::ssize(questions_), rdms_.subjects() + 1);
  std::vector<Vector> prepared(values.cols());
  for (Index index = 0; index < values.rows(); ++index) {
    if (index == 0 || questions_[index].removed != questions_[index - 1].removed) {
      const Matrix brains = brains_for(questions_[index], cell);
      for (Index row = 0; row < brains.rows(); ++row) prepared[row] = comparer_.prepare(row_of(brains, row));
    }
    for (Index row = 0; row < values.cols(); ++row)
      values(index, row) = tests_[index].observed(tests_[index].brain_side(prepared[row]));
  }
  return values;
}

std::vector<ShuffleTask> Level::shuffle_tasks(Index shuffles) const {
  constexpr Index relabelling_in_rows = 16;  // Relabelling a model costs as much as so many brains' products.
  const Index rows = rdms_.subjects() + 1;
  const Index cells =
      std::clamp<Index>(8'000'000 / rdms_.pairs() / rows, 1, std::min(rdms_.cells(), divide_up(2048, rows)));
  const Index products = is_dot_product(comparer_.how()) ? 3'000'000'000 : 300'000'000;
  const Index range =
      std::clamp<Index>(products / (cells * rows + relabelling_in_rows) / rdms_.pairs() / 16 * 16, 16, 2048);
  std::vector<ShuffleTask> tasks;
  for (Index part = 0; part < divide_up(rdms_.cells(), cells); ++part)
    for (Index question = 0; question < std::ssize(questions_); ++question)
      for (Index index = 0; index < divide_up(shuffles, range); ++index)
        tasks.push_back({question, block_at(part, cells, rdms_.cells()), block_at(index, range, shuffles)});
  return tasks;
}

void Level::make_model_ready(Index question) {
  if (ready_model_.question == question) return;
  const Question& asked = questions_[question];
  const Comparison how = for_shuffles(comparer_.how(), asked);
  ready_model_ = {question, {}, {}};
  if (how == Comparison::spearman && asked.kind != Question::Kind::partial)
    ready_model_.ranks.emplace(1, condition_count(rdms_.pairs()))
        .set(0, values_of(rdms_.models[asked.model]));
  else if (how == Comparison::spearman)
    ready_model_.test = rank_partial_test(rdms_.models, asked.model);
  else
    ready_model_.test = test_for(asked, how);
}

void Level::make_ready(Question question, Block cells) {
  if (question.kind != Question::Kind::partial) question.model = 0;  // The brains' side is the same for all.
  if (ready_.first_cell == cells.first && ready_.question == question) return;
  const Index per_cell = rdms_.subjects() + 1;
  ready_ = {cells.first, question, {}, {}};
  const std::optional<ModelTest>& test = ready_model_.test;
  if (!test)
    ready_.ranks.emplace(cells.count * per_cell, condition_count(rdms_.pairs()));
  else
    ready_.rows.resize(cells.count * per_cell, rdms_.pairs());
  for (Index cell = 0; cell < cells.count; ++cell) {
    const Matrix brains = brains_for(question, cells.first + cell);
    for (Index row = 0; row < per_cell; ++row) {
      if (ready_.ranks)
        ready_.ranks->set(cell * per_cell + row, row_of(brains, row));
      else
        ready_.rows.row(cell * per_cell + row) =
            test->brain_side(
                    (uses_ranks(comparer_.how()) ? comparer_ : test->comparer()).prepare(row_of(brains, row)))
                .cast<float>();
    }
  }
}

void Level::tally(const ShuffleTask& task, const Shuffles& shuffles, std::span<std::int64_t> at_least) {
  const Index width = rdms_.subjects() + 1;
  at_least =
      at_least.subspan((task.question * rdms_.cells() + task.cells.first) * width, task.cells.count * width);
  make_model_ready(task.question);
  make_ready(questions_[task.question], task.cells);
  if (ready_.ranks) {
    std::vector<double> unused_maxima(task.shuffles.count);
    return tally_shuffles(*ready_.ranks, *ready_model_.ranks, 0, shuffles, task.shuffles, at_least,
                          unused_maxima);
  }
  const ModelTest& test = *ready_model_.test;
  VectorF to_reach(ready_.rows.rows());
  for (Index row = 0; row < to_reach.size(); ++row)
    to_reach[row] =
        static_cast<float>(test.observed(ready_.rows.row(row).cast<double>())) - ModelTest::tie_margin;
  for_each_stretch(task.shuffles, rdms_.pairs(), [&](Block stretch) {
    const MatrixF null = test.shuffled(ready_.rows, test.model_side(shuffles, stretch));
    for (Index row = 0; row < null.rows(); ++row)
      at_least[row] +=
          null.cols() - (null.row(row).array() < to_reach[row]).count();  // An undefined one reaches.
  });
}

MatrixF Level::group_null(Block cells, const Shuffles& shuffles, Index count) const {
  MatrixF groups(cells.count, rdms_.pairs());
  for (Index row = 0; row < cells.count; ++row)
    groups.row(row) =
        comparer_.prepare(row_of(rdms_.with_group(cells.first + row), rdms_.subjects())).cast<float>();
  MatrixF null(cells.count, std::ssize(rdms_.models) * count);
  for (Index model = 0; model < std::ssize(rdms_.models); ++model)
    for_each_stretch({0, 0, count}, rdms_.pairs(), [&](Block stretch) {
      MatrixF moved(stretch.count, rdms_.pairs());
      for (Index row = 0; row < stretch.count; ++row)
        moved.row(row) =
            tests_[model].model_side(shuffles, {0, (stretch.first + row) * shuffles.count() / count, 1});
      null.middleCols(model * count + stretch.first, stretch.count) = tests_[model].shuffled(groups, moved);
    });
  return null;
}

MatrixF Level::resample(Block samples, std::uint64_t seed) const {
  std::vector<BootstrapSample> drawn;
  for (Index sample = samples.first; sample < samples.end(); ++sample)
    drawn.emplace_back(comparer_.how(), rdms_.subjects(), rdms_.models, Random(seed, "bootstrap", sample));
  const Index models = std::ssize(rdms_.models);
  MatrixF values(samples.count, rdms_.cells() * models);
  Matrix copies(samples.count, rdms_.subjects());
  for (Index sample = 0; sample < samples.count; ++sample)
    std::ranges::copy(drawn[sample].subject_copies(), copies.row(sample).begin());
  Matrix sums(samples.count, rdms_.pairs());
  for (Index cell = 0; cell < rdms_.cells(); ++cell) {
    numeric::multiply(copies, rdms_.of_cell(cell), sums);
    for (Index sample = 0; sample < samples.count; ++sample)
      values.row(sample).segment(cell * models, models) =
          drawn[sample].compare(row_of(sums, sample)).cast<float>();
  }
  return values;
}

}  // namespace semcortex::rsa
