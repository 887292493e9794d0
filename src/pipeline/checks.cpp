#include "pipeline/checks.hpp"

#include "pipeline/process.hpp"
#include "semcortex/job/settings.hpp"

namespace semcortex::pipeline {
namespace {

void check_files_exist(const Plan& plan, const cli::Option& option) {
  for (const io::Path& file : option.resolve().files) {
    const bool made_later = file.string().starts_with(plan.out + "/");
    if (!made_later && !file.string().contains("{subject}") && !std::filesystem::exists(file))
      throw InputError("{}: there is no {}", option.name, file.string());
  }
}

void check_same_as_stored(const job::Settings& settings, const io::Path& folder) {
  const job::StoredResult stored(folder);
  for (const cli::Option& option : settings.options()) {
    if (!option.changes_result || option.is_extendable || !stored.settings.contains(option.name)) continue;
    const Words before = stored.settings[option.name];
    if (before != option.resolve().words)
      throw InputError(
          "{} holds a result with another {}\nUse --force to make it again, or choose another --out.",
          folder.string(), option.name);
  }
}

/// The last whole number on the line that starts with `label`.
Index figure_after(std::string_view output, std::string_view label) {
  for (const std::string_view line : split(output, '\n')) {
    if (!line.starts_with(label)) continue;
    const std::size_t end = line.find_last_of("0123456789") + 1;
    const std::size_t start = line.find_last_not_of("0123456789", end - 1) + 1;
    return to_integer(line.substr(start, end - start)).value_or(0);
  }
  throw std::runtime_error(fmt::format("--check printed no \"{}\"", label));
}

}  // namespace

void check_settings(const Plan& plan, const Step& step) {
  for (const Task& task : step.tasks)
    in_context("[" + step.name + "]", [&] {
      job::Settings settings(step.command);
      settings.parse(task.words);
      for (const cli::Option& option : settings.options()) check_files_exist(plan, option);
      const bool replaceable = std::ranges::contains(plan.command_of(step, task), "--force");
      // A merger's result bears the settings of its shards.
      if (!replaceable && step.command != "merge" &&
          std::filesystem::exists(io::Path(task.out) / "result.h5"))
        check_same_as_stored(settings, task.out);
    });
}

Needs measure_needs(const Plan& plan, const Step& step) {
  // Drawing takes one rank whatever the results' size, and its --check gives no figures.
  if (step.command == "report") return {.memory_per_rank = Index{2} << 30};
  Needs most;
  for (const Index index : step.pending) {
    Words words = plan.command_of(step, step.tasks[index]);
    words.emplace_back("--check");
    const Ended ended = run_process(words);
    if (ended.exit == exit_bad_input) throw InputError("{}", ended.complaint());
    if (ended.exit != 0) throw std::runtime_error(ended.complaint());
    const auto raise = [&](Index& need, std::string_view label) {
      need = std::max(need, figure_after(ended.output, label));
    };
    raise(most.memory_per_rank, "memory for each rank:");
    raise(most.memory_per_node, "memory shared on each node:");
    raise(most.core_seconds, "time on one core");
    if (step.tasks_alike) break;
  }
  return most;
}

}  // namespace semcortex::pipeline
