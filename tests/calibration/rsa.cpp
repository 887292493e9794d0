#include "rates.hpp"
#include "semcortex/rsa/classes.hpp"
#include "semcortex/rsa/hypotheses.hpp"
#include "semcortex/rsa/pairs.hpp"
#include "semcortex/rsa/region_rdms.hpp"
#include "semcortex/rsa/stacked_results.hpp"
#include "simulated.hpp"

namespace semcortex::calibration {
namespace {

using rsa::Comparison;
using rsa::Question;

constexpr Index item_count = 20;
constexpr Index subject_count = 8;

/// What `semcortex rsa` is given. The first two models are the ones that are tested.
struct RegionStudy {
  std::vector<Matrix> models;
  std::vector<std::vector<MatrixF>> regions = {};  ///< By region and subject.
  rsa::RegionMethod method = {};

  void add_shared_region(const Matrix& features, Random& random) {
    regions.emplace_back();
    for (Index subject = 0; subject < subject_count; ++subject)
      regions.back().push_back(responses_to(features, method.fewest_runs(), random));
  }

  /// Subjects x (regions x pairs), at class level if there are classes.
  [[nodiscard]] Matrix brain_rdms() const {
    std::vector<double> values;
    for (Index subject = 0; subject < subject_count; ++subject)
      for (const std::vector<MatrixF>& region : regions) {
        const rsa::RegionRdms rdms = rsa::region_rdms(region[subject], models[0].rows(), method);
        std::ranges::copy(values_of(method.class_of.empty() ? rdms.items : rdms.classes),
                          std::back_inserter(values));
      }
    return ConstMapOf<double>(values.data(), subject_count, std::ssize(values) / subject_count);
  }

  [[nodiscard]] std::vector<Vector> model_rdms() const {
    std::vector<Vector> rdms;
    for (const Matrix& features : models)
      rdms.push_back(
          rsa::rdm_of(method.class_of.empty() ? features : rsa::class_means(features, method.class_of),
                      rsa::Distance::correlation));
    return rdms;
  }
};

struct RegionOptions {
  Comparison comparison = Comparison::spearman;
  Index shuffles = 199;
  Index bootstraps = 0;
  bool beyond = false;  ///< --partial and --residuals
  std::vector<Index> blocks = {};
};

struct RegionFindings {
  std::vector<Question> questions;
  std::vector<rsa::CellResult> cells;
  std::vector<rsa::Verdict> verdicts;  ///< On "the first model fits better" in each region.

  [[nodiscard]] const rsa::Association& answer(const Question& question) const {
    return cells[0].associations[std::ranges::find(questions, question) - questions.begin()];
  }
  [[nodiscard]] const rsa::Association& fit() const { return cells[0].associations[0]; }
  [[nodiscard]] const rsa::Contrast& contrast() const { return cells[0].contrasts[0]; }

  [[nodiscard]] double least(double rsa::Association::* q) const {
    double smallest = 1;
    for (const rsa::CellResult& cell : cells)
      smallest = std::min({cell.associations[0].*q, cell.associations[1].*q, smallest});
    return smallest;
  }

  [[nodiscard]] double least(double rsa::Contrast::* q) const {
    double smallest = 1;
    for (const rsa::CellResult& cell : cells) smallest = std::min(cell.contrasts[0].*q, smallest);
    return smallest;
  }

  /// Whether any verdict rests on a rejection.
  [[nodiscard]] bool claims(bool over_subjects, bool of_difference) const {
    return std::ranges::any_of(verdicts, [&](const rsa::Verdict& verdict) {
      return verdict.over_subjects == over_subjects && verdict.outcome != rsa::Outcome::empty &&
             (verdict.prediction == rsa::Prediction::difference) == of_difference && verdict.q <= alpha;
    });
  }
};

RegionFindings analyse(const RegionStudy& study, const RegionOptions& options, Random& random) {
  const std::uint64_t seed = random.bits();
  const Matrix brains = study.brain_rdms();
  const Index models = std::ssize(study.models);
  rsa::Level level({{brains.data(), brains.rows(), brains.cols()},
                    study.model_rdms(),
                    study.method.distance == rsa::Distance::correlation,
                    std::vector(models, true)},
                   options.comparison, rsa::list_questions(models, options.beyond, options.beyond));
  const Index cells = level.rdms().cells();
  const Index questions = std::ssize(level.questions());
  const Index width = subject_count + 1;
  const rsa::Shuffles shuffles(rsa::condition_count(level.rdms().pairs()), options.shuffles, seed,
                               options.blocks);
  Matrix observed(cells, questions * width);
  for (Index cell = 0; cell < cells; ++cell)
    std::ranges::copy(values_of(level.observe(cell)), row_of(observed, cell).begin());
  std::vector<std::int64_t> at_least(observed.size());
  for (const rsa::ShuffleTask& task : level.shuffle_tasks(shuffles.count()))
    level.tally(task, shuffles, at_least);
  const MatrixF samples =
      options.bootstraps > 0 ? level.resample({0, 0, options.bootstraps}, seed) : MatrixF(0, cells * models);
  const Matrix ceilings = Matrix::Zero(cells, 2);
  const rsa::LevelMeasures measures{{observed.data(), cells, observed.cols()},
                                    {ceilings.data(), cells, 2},
                                    at_least,
                                    {samples.data(), samples.rows(), samples.cols()}};
  RegionFindings found{
      level.questions(),
      rsa::infer(level, measures, shuffles, {subject_count, 256, seed}, rsa::DifferenceTest::bootstrap),
      {}};
  std::vector<rsa::Hypothesis> hypotheses;
  for (Index region = 0; region < cells && models > 1; ++region) hypotheses.push_back({region, 0, 1});
  found.verdicts = rsa::judge(hypotheses, found.cells, found.questions, 1, alpha);
  return found;
}

RegionStudy unrelated_study(Index items, Index regions, Random& random, rsa::RegionMethod method = {},
                            std::span<const Index> clusters = {}) {
  RegionStudy study{
      {geometry(items, random, clusters), geometry(items, random, clusters)}, {}, std::move(method)};
  for (Index region = 0; region < regions; ++region)
    study.add_shared_region(geometry(items, random, clusters), random);
  return study;
}

void add_difference(const RegionFindings& found, Outcomes& outcomes) {
  outcomes.add_p("`p` of a comparison, by bootstrap", found.contrast().p);
  outcomes.add_p("any `q` of the comparisons", found.least(&rsa::Contrast::q));
  outcomes.add("any hypothesis decided on the group", found.claims(false, true));
  outcomes.add_p("`p_t2`", found.contrast().t2.p, Role::paper);
  outcomes.add_p("`p_subjects`", found.contrast().p_flips, Role::not_its_null);
}

void unrelated_regions(Random& random, Outcomes& outcomes) {
  const RegionFindings found =
      analyse(unrelated_study(item_count, 4, random), {.bootstraps = 199, .beyond = true}, random);
  outcomes.add_p("`p` of the group", found.fit().group_p());
  outcomes.add_p("`p` of a subject", found.fit().p[0]);
  outcomes.add_p("any `q`", found.least(&rsa::Association::q));
  outcomes.add_p("`--partial`: `p`", found.answer({Question::Kind::partial, 0}).group_p());
  outcomes.add_p("`--residuals`: `p`", found.answer({Question::Kind::residual, 0, 1}).group_p());
  outcomes.add("`--residuals`: any hypothesis decided on the group", found.claims(false, false));
  outcomes.add("`low` to `high` leaves out 0", found.fit().interval.low * found.fit().interval.high > 0);
  outcomes.add_p("`p_t` of a fit", found.fit().over_subjects.p, Role::not_its_null);
  add_difference(found, outcomes);
}

void equally_related_regions(Random& random, Outcomes& outcomes) {
  RegionStudy study = unrelated_study(item_count, 0, random);
  for (Index region = 0; region < 4; ++region)
    study.add_shared_region(beside(beside(study.models[0], study.models[1]), geometry(item_count, random)),
                            random);
  add_difference(analyse(study, {.shuffles = 39, .bootstraps = 199}, random), outcomes);
}

/// The first model fits well and the second a little, in a study of `items`.
RegionStudy related_study(Index items, Random& random) {
  RegionStudy study = unrelated_study(items, 0, random);
  study.add_shared_region(beside(beside(study.models[0], study.models[0]), study.models[1]), random);
  return study;
}

/// What the intervals estimate: the mean over many such studies.
std::array<double, 2> mean_fit_and_difference(Index items) {
  constexpr Index studies = 200;
  Random random(0, "population");
  std::array<double, 2> means{};
  for (Index study = 0; study < studies; ++study) {
    const RegionFindings found = analyse(related_study(items, random), {.shuffles = 1}, random);
    means[0] += found.fit().group_rho() / studies;
    means[1] += found.contrast().difference / studies;
  }
  return means;
}

void related_region(Random& random, Outcomes& outcomes) {
  constexpr Index items = 40;
  static const std::array truth = mean_fit_and_difference(items);
  const RegionFindings found =
      analyse(related_study(items, random), {.shuffles = 1, .bootstraps = 199}, random);
  const auto misses = [](const rsa::BootstrapSummary& interval, double value) {
    return !(interval.low <= value && value <= interval.high);
  };
  outcomes.add("the interval of a fit misses it", misses(found.fit().interval, truth[0]));
  outcomes.add("the interval of a difference misses it", misses(found.contrast().bootstrap, truth[1]));
}

/// The first model owes all its likeness to the brain to the second.
void confounded_region(Random& random, Outcomes& outcomes) {
  constexpr Index items = 40;
  RegionStudy study = unrelated_study(items, 0, random);
  study.models[0] = beside(study.models[0], study.models[1]);
  study.add_shared_region(beside(geometry(items, random), study.models[1]), random);
  const RegionFindings found = analyse(study, {.shuffles = 99, .beyond = true}, random);
  outcomes.add_p("`--partial`: `p`", found.answer({Question::Kind::partial, 0}).group_p());
  outcomes.add_p("`--residuals`: `p`", found.answer({Question::Kind::residual, 0, 1}).group_p());
}

/// Each subject has one geometry in the left regions and another in the right ones.
void independent_subjects(Random& random, Outcomes& outcomes) {
  const std::vector<Index> left{0, 1, 2};
  const std::vector<Index> right{3, 4, 5};
  RegionStudy study = unrelated_study(item_count, 0, random);
  study.regions.resize(6);
  for (Index subject = 0; subject < subject_count; ++subject)
    for (const std::vector<Index>& side : {left, right}) {
      const Matrix features = geometry(item_count, random);
      for (const Index region : side) study.regions[region].push_back(responses_to(features, 1, random));
    }
  const RegionFindings found = analyse(study, {.shuffles = 1, .beyond = true}, random);
  outcomes.add_p("`p_t` of a fit", found.fit().over_subjects.p);
  outcomes.add_p("any `q_t` of the fits", found.least(&rsa::Association::q_over_subjects));
  outcomes.add_p("`p_t` of a comparison", found.contrast().over_subjects.p);
  outcomes.add_p("any `q_t` of the comparisons", found.least(&rsa::Contrast::q_over_subjects));
  outcomes.add_p("`p_subjects`", found.contrast().p_flips);
  outcomes.add("any hypothesis decided over subjects", found.claims(true, true));
  outcomes.add("`--residuals`: any hypothesis decided over subjects", found.claims(true, false));
  outcomes.add_p("hemispheres: `p`",
                 rsa::hemisphere_p(found.cells, {left, right}, 1, 0, 2, {subject_count, 256, 0}));
  const rsa::StackedComparison stacks = rsa::compare_stacks(rsa::stack_results(found.cells, left, 1, 0, 2),
                                                            rsa::stack_results(found.cells, right, 1, 0, 2));
  outcomes.add_p("hemispheres: `p_w`", stacks.wilcoxon.p, Role::paper);
  outcomes.add_p("hemispheres: `p_rho`", stacks.correlation.p, Role::paper);
}

Trial class_level(std::string null, const std::vector<Index>& sizes, bool clustered) {
  return {std::move(null),
          [class_of = classes_of_sizes(sizes), clustered](Random& random, Outcomes& outcomes) {
            const RegionStudy study = unrelated_study(std::ssize(class_of), 1, random, {.class_of = class_of},
                                                      clustered ? class_of : std::span<const Index>());
            const std::vector<Index> blocks = rsa::blocks_of_like_size(class_of);
            const RegionFindings found =
                analyse(study, {.shuffles = 99, .bootstraps = 79, .blocks = blocks}, random);
            outcomes.add_p("class level: `p` of the group", found.fit().group_p());
            outcomes.add_p("class level: `p` of a comparison", found.contrast().p);
            if (!clustered)
              outcomes.add_p("`--shuffle-unequal-classes`: `p` of the group",
                             analyse(study, {.shuffles = 99}, random).fit().group_p(), Role::paper);
          }};
}

void within_classes(Random& random, Outcomes& outcomes) {
  const std::vector<Index> class_of = classes_of_sizes({3, 4, 6, 7});
  const RegionStudy study = unrelated_study(item_count, 1, random, {}, class_of);
  outcomes.add_p("`--shuffle-within-classes`: `p`",
                 analyse(study, {.shuffles = 99, .blocks = class_of}, random).fit().group_p());
}

void other_comparisons(Random& random, Outcomes& outcomes) {
  constexpr std::array names{"spearman", "pearson",          "rho-a",          "tau-a", "tau-b",
                             "cosine",   "whitened-pearson", "whitened-cosine"};
  const RegionStudy study = unrelated_study(10, 1, random);
  for (std::size_t how = 0; how < names.size(); ++how) {
    const RegionFindings found = analyse(study, {static_cast<Comparison>(how), 19, 79}, random);
    outcomes.add_p(std::string(names[how]) + ": `p` of the group", found.fit().group_p());
    outcomes.add_p(std::string(names[how]) + ": `p` of a comparison", found.contrast().p);
  }
}

void other_distances(Random& random, Outcomes& outcomes) {
  constexpr std::array names{"correlation", "cosine", "euclidean", "mahalanobis", "crossnobis"};
  RegionStudy study = unrelated_study(
      10, 1, random, {.distance = rsa::Distance::crossnobis, .voxel_counts = {12}, .class_of = {}});
  for (std::size_t distance = 0; distance < names.size(); ++distance) {
    study.method.distance = static_cast<rsa::Distance>(distance);
    study.method.noise = rsa::default_noise(study.method.distance);
    outcomes.add_p(std::string(names[distance]) + " on stable voxels: `p` of the group",
                   analyse(study, {.shuffles = 39}, random).fit().group_p());
  }
}

}  // namespace

std::vector<Trial> rsa_trials() {
  return {{"shared geometry", unrelated_regions},
          {"both models fit equally", equally_related_regions},
          {"a known fit", related_region},
          {"another model explains the fit", confounded_region},
          {"independent subjects", independent_subjects},
          class_level("shared classes of 3 to 5", {5, 5, 4, 5, 5, 5, 5, 3, 4, 5}, true),
          class_level("arbitrary classes of 2 to 8", {2, 2, 3, 3, 4, 5, 6, 7, 8, 8}, false),
          {"shared classes", within_classes},
          {"shared geometry, 10 items", other_comparisons},
          {"shared geometry, 4 runs", other_distances}};
}

}  // namespace semcortex::calibration
