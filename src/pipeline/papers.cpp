// Which commands each paper takes, and which results each of them reads.
#include "pipeline/papers.hpp"

#include "semcortex/core/error.hpp"

namespace semcortex::pipeline {
namespace {

bool has_any_key(const Draft& draft, const Words& keys) {
  return std::ranges::any_of(keys, [&](const std::string& key) { return has_key(draft.settings, key); });
}

bool add_if_configured(Planner& planner, const std::string& command) {
  const std::optional<Draft> draft = planner.optional_draft(command);
  if (draft) planner.add(*draft);
  return draft.has_value();
}

void add_decode(Planner& planner) {
  Draft decode = planner.draft("decode", {"seed", "preset"});  // The rest comes with the result of rsa.
  const Words& skip = planner.scope().skip;
  if (!has_any_key(decode, {"pair", "pairs", "across-subjects", "preset"}) &&
      !std::ranges::contains(skip, "decode") && !std::ranges::contains(skip, "rsa"))
    throw InputError(
        "[decode] needs pair, pairs or across-subjects\nTo do without it, add skip = decode to [pipeline].");
  decode.add("rsa", planner.result_of("rsa", decode));
  planner.add(decode);
}

void plan_anderson2015(Planner& planner) {
  if (!planner.scope().subjects.empty())
    throw InputError("subjects is for huth2012\nThis pipeline takes all the subjects of the study table.");
  const bool estimated = add_if_configured(planner, "estimate");
  Words built;
  for (const std::string model : {"image", "text"})
    if (add_if_configured(planner, model + "-model")) built.push_back(model);
  const auto comparison = [&](const std::string& command) {
    Draft draft = planner.draft(command);
    if (estimated) draft.add("study", planner.result_of("estimate", draft) + "/study.tsv");
    for (const std::string& model : built)
      draft.add("model", model + "=" + planner.result_of(model + "-model", draft) + "/vectors.tsv");
    return draft;
  };
  planner.add(comparison("rsa"));
  add_decode(planner);
  planner.add_in_shards(comparison("searchlight"));
}

void add_categories(Planner& planner, Draft& encode) {
  const std::optional<Draft> labels = planner.optional_draft("wordnet-model");
  if (!labels) return;
  planner.add(*labels);
  const std::string folder = planner.result_of(labels->name, encode);
  const std::string file = folder + "/result.h5";
  const bool has_runs = has_key(encode.settings, "runs-table");
  encode.add("features", "wordnet=" + file + ":features");
  encode.add("feature-names", "wordnet=" + folder + "/synsets.txt");
  if (!has_runs) encode.suggest("runs", file + ":run_onsets");
  if (!has_key(labels->settings, "test-labels")) return;
  encode.add("test-features", "wordnet=" + file + ":test_features");
  if (!has_runs) encode.suggest("test-runs", file + ":test_run_onsets");
}

/// motion-model knows no split, so the test films are a step of their own.
void add_motion(Planner& planner, Draft& encode) {
  std::optional<Draft> films = planner.optional_draft("motion-model");
  if (!films) return;
  const Words test_films = films->take("test-video");
  const Words test_samples = films->take("test-samples");
  planner.add(*films);
  encode.add("features", "motion=" + planner.result_of(films->name, encode) + "/result.h5:total");
  encode.add("nuisance", "motion");
  if (test_films.empty()) return;
  films->name = "test-motion";
  films->take("video");
  films->take("samples");
  for (const std::string& film : test_films) films->add("video", film);
  for (const std::string& samples : test_samples) films->add("samples", samples);
  planner.add(*films);
  encode.add("test-features", "motion=" + planner.result_of(films->name, encode) + "/result.h5:total");
}

/// Its lists have one entry for each subject.
void add_space(Planner& planner) {
  Draft space = planner.draft("semantic-space");
  space.add("encoding", planner.result_of("encode", space) + "/{subject}");
  for (const std::string key : {"encoding", "mapper", "baseline"})
    for (const std::string& pattern : space.take(key)) {
      if (with_field(pattern, "{subject}", "") == pattern) {
        space.add(key, pattern);
        continue;
      }
      for (const std::string& subject : planner.scope().subjects)
        space.add(key, with_field(pattern, "{subject}", subject));
    }
  planner.add(space);
}

void plan_huth2012(Planner& planner) {
  if (planner.scope().subjects.empty())
    throw InputError("[pipeline] needs the subjects, such as subjects = S01, S02");
  if (planner.scope().shards > 1) throw InputError("shards is for the searchlight of anderson2015");
  Draft encode = planner.draft("encode");
  encode.per_subject = true;
  if (planner.scope().subjects.size() > 1 && std::ranges::none_of(encode.settings, [](const auto& setting) {
        return (setting.first == "responses" || setting.first == "runs-table") &&
               setting.second.contains("{subject}");
      }))
    throw InputError(
        "[encode] needs responses or runs-table, with {{subject}} in the place of each subject's name");
  add_categories(planner, encode);
  add_motion(planner, encode);
  planner.add(encode);
  add_space(planner);
  for (const char* command : {"identify", "smoothness"}) {
    Draft draft = planner.draft(command);
    draft.per_subject = true;
    draft.add("encoding", planner.result_of("encode", draft) + "/{subject}");
    draft.add("space", planner.result_of("semantic-space", draft));
    planner.add(draft);
  }
}

}  // namespace

std::vector<Step> steps_of(const std::string& paper, Config& config, const Scope& scope) {
  if (paper != "anderson2015" && paper != "huth2012")
    throw InputError("there is no pipeline \"{}\"\nChoose anderson2015 or huth2012.", paper);
  return in_context(config.path().string(), [&] {
    Planner planner(config, scope);
    (paper == "anderson2015" ? plan_anderson2015 : plan_huth2012)(planner);
    return planner.finish();
  });
}

}  // namespace semcortex::pipeline
