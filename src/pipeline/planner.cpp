#include "pipeline/planner.hpp"

#include <fmt/ranges.h>

#include "pipeline/extension.hpp"
#include "pipeline/sweep.hpp"
#include "semcortex/job/settings.hpp"

namespace semcortex::pipeline {
namespace {

const Words set_by_pipeline{"out", "config", "check", "force", "shard", "skip-shuffles"};

bool among(const Words& words, const std::string& word) { return std::ranges::contains(words, word); }

void check_not_set_by_pipeline(const std::string& section, const KeyValues& settings) {
  for (const std::string& key : set_by_pipeline)
    if (has_key(settings, key))
      throw InputError("[{}] cannot set {}, as the pipeline does that", section, key);
}

void check_subjects(const Words& subjects) {
  for (const std::string& subject : subjects) {
    if (subject.starts_with('.') || subject.contains('/'))
      throw InputError("the subject \"{}\" cannot name a folder", subject);
    if (std::ranges::count(subjects, subject) > 1)
      throw InputError("the subject {} is listed twice", subject);
  }
}

void gather(Task& task, const Step& source) {
  auto place =
      std::ranges::find_if(task.words, [](const std::string& word) { return word.starts_with("--"); });
  for (const Task& made : source.tasks) place = task.words.insert(place, made.out) + 1;
}

}  // namespace

void Draft::suggest(const std::string& key, const std::string& value) {
  if (!has_key(settings, key)) add(key, value);
}

Words Draft::take(const std::string& key) {
  Words values;
  for (const auto& setting : settings)
    if (setting.first == key) values.push_back(setting.second);
  std::erase_if(settings, [&](const auto& setting) { return setting.first == key; });
  return values;
}

Planner::Planner(Config& config, Scope scope) : config_(&config), scope_(std::move(scope)) {
  check_subjects(scope_.subjects);
}

Draft Planner::draft(const std::string& command, const Words& only) {
  const job::Settings known(command);
  const KeyValues settings = config_->read(command, [&](const std::string& key) {
    return known.find(key) != nullptr && !among(set_by_pipeline, key) && (only.empty() || among(only, key));
  });
  check_not_set_by_pipeline(command, settings);
  return {command, command, settings};
}

std::optional<Draft> Planner::optional_draft(const std::string& command) {
  if (config_->has(command)) return draft(command);
  config_->read(command);  // So that it is offered in place of a mistyped section.
  return std::nullopt;
}

std::string Planner::result_of(const std::string& step, Draft& reader) const {
  if (!among(reader.after, step)) reader.after.push_back(step);
  return scope_.out / step;
}

Task Planner::task_of(const Draft& draft, const io::Path& folder, KeyValues labels) const {
  Task task{folder, scope_.out / folder,
            in_context("[" + draft.command + "]", [&] { return words_of(draft.settings); }),
            std::move(labels)};
  std::ranges::replace(task.name, '/', '-');
  for (std::string& word : task.words) {
    if (draft.per_subject) word = with_field(word, "{subject}", folder.filename());
    word = with_field(word, "{out}", scope_.out);
  }
  task.words.push_back("--out=" + task.out);
  return task;
}

void Planner::add_tasks(Step& step, const Draft& draft, const io::Path& folder,
                        const KeyValues& labels) const {
  if (!draft.per_subject) return step.tasks.push_back(task_of(draft, folder, labels));
  for (const std::string& subject : scope_.subjects) {
    step.tasks.push_back(task_of(draft, folder / subject, labels));
    step.tasks.back().labels.emplace_back("subject", subject);
  }
}

void Planner::add(const Draft& draft) {
  add_tasks(steps_.emplace_back(Step{draft.name, draft.command, draft.after, {}}), draft, draft.name, {});
  add_sweep(draft);
}

void Planner::add_in_shards(const Draft& draft) {
  if (scope_.shards == 1) return add(draft);
  const Index reused = scope_.force ? 0 : in_context("[" + draft.name + "]", [&] {
    return reusable_shuffles(scope_.out, task_of(draft, draft.name, {}));
  });
  const std::string folder = reused > 0 ? fmt::format("shards/after-{}", reused) : "shards";
  Step shards{"shards", draft.command, draft.after, {}, true};
  for (Index index = 0; index < scope_.shards; ++index) {
    Draft shard = draft;
    shard.add("shard", fmt::format("{}/{}", index, scope_.shards));
    if (reused > 0) shard.add("skip-shuffles", std::to_string(reused));
    add_tasks(shards, shard, fmt::format("{}/{}-of-{}", folder, index, scope_.shards), {});
  }
  Task merger = task_of({draft.name, "merge", {}}, draft.name, {});
  if (reused > 0) merger.words.insert(merger.words.begin(), {earlier_result(scope_.out), "--force"});
  gather(merger, shards);
  steps_.push_back(std::move(shards));
  steps_.push_back({draft.name, "merge", {"shards"}, {merger}, false, false, reused});
  add_sweep(draft);
}

void Planner::add_sweep(const Draft& draft) {
  const std::string section = "sweep " + draft.name;
  const KeyValues lines = config_->read(section);
  if (lines.empty()) return;
  check_not_set_by_pipeline(section, lines);
  Step sweep{"sweep-" + draft.name, draft.command, draft.after, {}, false, true};
  for (const KeyValues& choice :
       in_context("[" + section + "]", [&] { return combinations(draft.command, lines); })) {
    Draft varied = draft;
    for (const auto& [key, value] : choice) {
      varied.take(key);
      varied.add(key, value);
    }
    add_tasks(sweep, varied, io::Path(sweep.name) / folder_name(choice), choice);
  }
  steps_.push_back(std::move(sweep));
}

void Planner::drop_skipped() {
  Words names{"report"};
  for (const Step& step : steps_) names.push_back(step.name);
  Words dropped = scope_.skip;
  for (const std::string& name : dropped)
    if (!among(names, name))
      throw InputError("there is no step {} to skip\nThe steps are {}.", name, fmt::join(names, ", "));
  for (const Step& step : steps_) {
    if (std::ranges::any_of(step.after, [&](const std::string& name) { return among(dropped, name); }))
      dropped.push_back(step.name);
    if (step.command == "merge" && among(dropped, step.name)) dropped.push_back(step.after[0]);
  }
  std::erase_if(steps_, [&](const Step& step) { return among(dropped, step.name); });
}

std::vector<Step> Planner::finish() {
  drop_skipped();
  Step report{"report", "report", {}, {task_of({"report", "report", config_->read("report")}, "report", {})}};
  report.tasks[0].words.emplace_back("--force");  // It holds nothing of its own.
  for (const Step& step : steps_) {
    if (step.is_sweep || step.tasks_alike) continue;
    report.after.push_back(step.name);
    gather(report.tasks[0], step);
  }
  if (!report.after.empty() && !among(scope_.skip, "report")) steps_.push_back(std::move(report));
  config_->check_all_read();
  return std::move(steps_);
}

}  // namespace semcortex::pipeline
