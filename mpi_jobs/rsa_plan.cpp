// The models, classes and hypotheses of `semcortex rsa`.
#include "rsa_plan.hpp"

#include <algorithm>

#include "semcortex/inputs/derived_models.hpp"
#include "semcortex/rsa/classes.hpp"
#include "semcortex/stats/multiple_tests.hpp"

namespace semcortex::rsa_command {
namespace {

void add_item_level(const Settings& settings, const std::vector<std::string>& items,
                    const std::vector<inputs::Model>& models, const job::Job& job, Plan& plan) {
  std::vector<Index> blocks;
  for (const Index owner : settings.within_classes ? plan.classes.of_condition : std::vector<Index>())
    blocks.push_back(owner + 1);
  plan.levels.push_back({"item", items, {}, {std::ssize(items), settings.shuffles, job.seed(), blocks}});
  for (const inputs::Model& model : models) {
    plan.model_names.push_back(model.name);
    plan.correlations.push_back(model.features.size() > 0 &&
                                settings.models.distance == rsa::Distance::correlation);
    plan.levels[0].models.push_back(model.rdm);
  }
  plan.given_models = std::ssize(models);
}

void add_class_level(const Settings& settings, const std::vector<inputs::Model>& models, job::Job& job,
                     Plan& plan) {
  const inputs::Classes& classes = plan.classes;
  std::vector<Vector> rdms;
  try {
    if (classes.names.size() < 3)
      throw InputError("{}: has {} classes, and the class level needs 3", settings.classes->string(),
                       classes.names.size());
    for (const inputs::Model& model : models)
      rdms.push_back(inputs::class_level_rdm(model, classes, settings.models.distance));
  } catch (const InputError& error) {
    if (!settings.within_classes) throw;
    return job.warn(fmt::format("{}; only the item level is analysed", error.what()));
  }
  const std::vector<Index> blocks = rsa::blocks_of_like_size(classes.of_condition);
  const bool restricted = !settings.unequal_classes && std::ranges::min(blocks) != std::ranges::max(blocks);
  if (restricted)
    job.warn(
        "some classes are much larger than others, so class-level shuffles exchange only those of like "
        "size");
  plan.levels.push_back({"class",
                         classes.names,
                         rdms,
                         {std::ssize(classes.names), settings.shuffles, job.seed(),
                          restricted ? blocks : std::span<const Index>()}});
}

void add_word_length(job::Job& job, Plan& plan) {
  const std::array lengths{inputs::word_length_rdm(plan.levels[0].conditions),
                           inputs::word_length_rdm(plan.levels[0].conditions, plan.class_of())};
  if (lengths[1].size() == 0)
    return job.warn("there is no word-length control, as the labels do not differ in length");
  if (std::ranges::contains(plan.model_names, "word_length"))
    throw InputError("--word-length adds a model named word_length, and there is one already");
  for (std::size_t level = 0; level < plan.levels.size(); ++level)
    plan.levels[level].models.push_back(lengths[level]);
  plan.model_names.emplace_back("word_length");
  plan.correlations.push_back(false);
}

void check_plan(const Settings& settings, const inputs::Brains::Layout& layout, const Plan& plan,
                job::Job& job) {
  if (std::ranges::contains(layout.subjects, "group"))
    throw InputError("a subject may not be named group: that is the subjects' mean");
  for (const char* option : {"partial", "residuals"})
    if (job.given(option) && (settings.partial || settings.residuals) && plan.model_names.size() < 2)
      throw InputError("--{} needs two or more models", option);
  if (settings.hypotheses && plan.hypotheses.empty())
    job.warn(
        "the preset's hypotheses are not tested: they need its regions, and models named image and text");
}

void warn_of_weak_tests(const Settings& settings, Index subjects, const Plan& plan, job::Job& job) {
  // Of an exhaustive set, `ties` draws always reach the observed value.
  const auto too_few = [&](const auto& draws, double ties) {
    return stats::permutation_p(draws.exhaustive() ? ties : 0, draws.count(), draws.exhaustive()) >
           settings.alpha;
  };
  for (const LevelPlan& level : plan.levels)
    if (too_few(level.shuffles, 1))
      job.warn(fmt::format("at {} level, {} shuffles cannot give p <= {}", level.name, level.shuffles.count(),
                           settings.alpha));
  if (plan.model_names.size() < 2) return;
  if (subjects > 1 && too_few(rsa::SignFlips(subjects, settings.shuffles, job.seed()), 2))
    job.warn(
        fmt::format("with {} subjects, sign flips cannot give p_subjects <= {}", subjects, settings.alpha));
  if (settings.bootstraps > 0 && rsa::bootstrap_p(0, settings.bootstraps) > settings.alpha)
    job.warn(fmt::format("{} bootstrap samples cannot give p <= {}", settings.bootstraps, settings.alpha));
}

}  // namespace

Plan read_plan(const Settings& settings, const inputs::Brains::Layout& layout, job::Job& job) {
  const std::vector<inputs::Model> models = inputs::read_models(settings.models, layout.conditions);
  if (models.empty()) throw InputError("give a model with --model, --model-rdm or --model-similarity");
  Plan plan;
  if (settings.classes) plan.classes = inputs::read_classes(*settings.classes, layout.conditions.labels);
  add_item_level(settings, layout.conditions.labels, models, job, plan);
  if (settings.classes) add_class_level(settings, models, job, plan);
  if (settings.word_length) add_word_length(job, plan);
  if (settings.hypotheses)
    plan.hypotheses = inputs::read_hypotheses(*settings.hypotheses, layout.regions, plan.model_names,
                                              !job.given("hypotheses"));
  check_plan(settings, layout, plan, job);
  warn_of_weak_tests(settings, std::ssize(layout.subjects), plan, job);
  return plan;
}

}  // namespace semcortex::rsa_command
