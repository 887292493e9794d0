#include "pipeline/progress.hpp"

#include <array>
#include <fstream>
#include <utility>

#include "pipeline/checks.hpp"
#include "pipeline/config.hpp"
#include "pipeline/process.hpp"
#include "pipeline/stamp.hpp"
#include "pipeline/sweep.hpp"
#include "semcortex/core/error.hpp"

namespace semcortex::pipeline {
namespace {

constexpr std::array state_names{"waiting", "ready", "running", "finished", "stopped", "failed", "cancelled"};

const char* name_of(State state) { return state_names.at(std::to_underlying(state)); }

/// Whether all the steps that it reads have finished. Cancels it if one of them never will.
bool can_start(Plan& plan, Step& step) {
  bool finished = true;
  for (const std::string& name : step.after) {
    const Step& earlier = plan.step(name);
    finished = finished && earlier.state == State::finished;
    if (earlier.state != State::failed && earlier.state != State::cancelled) continue;
    step.state = State::cancelled;
    step.note = earlier.state == State::failed ? fmt::format("because {} failed", name) : earlier.note;
  }
  return finished;
}

void make_ready(const Plan& plan, Step& step) {
  for (Index index = 0; index < std::ssize(step.tasks); ++index)
    if (!is_finished(plan, step, step.tasks[index])) step.pending.push_back(index);
  step.needs = measure_needs(plan, step);
  step.state = step.pending.empty() ? State::finished : State::ready;
  if (step.pending.empty()) step.note = "earlier, so skipped";
}

/// srun exits with 0 after some launches that failed, and the folder may hold an earlier result.
bool has_run(const Task& task, const Ended& ended) {
  const auto holds = [&](const char* file) { return std::filesystem::exists(io::Path(task.out) / file); };
  return (holds("result.h5") || holds("report.html")) && !ended.output.contains(" launch failed: ");
}

/// When Slurm kills only the ranks, the job around them ends as FAILED, and just these words tell why.
bool ran_out_of_memory(const Ended& ended) {
  const std::array signs{": Out Of Memory", "oom-kill event", "oom_kill event", "exceeded memory limit"};
  return ended.exit != 0 &&
         std::ranges::any_of(signs, [&](const char* sign) { return ended.output.contains(sign); });
}

}  // namespace

void attempt(Step& step, const std::function<void()>& work) {
  try {
    work();
  } catch (const std::exception& error) {
    step.state = State::failed;
    step.note = error.what();
    step.bad_input = dynamic_cast<const InputError*>(&error) != nullptr;
  }
}

void prepare(Plan& plan) {
  for (Step& step : plan.steps)
    if (step.state == State::waiting && can_start(plan, step)) attempt(step, [&] { make_ready(plan, step); });
}

void advance(Plan& plan, const std::function<void(Step&)>& start) {
  for (;;) {
    prepare(plan);
    save(plan);
    const auto step = std::ranges::find(plan.steps, State::ready, &Step::state);
    if (step == plan.steps.end() || asked_to_stop()) break;
    step->state = State::running;
    attempt(*step, [&] {
      if (step->submissions++ == 0)
        for (const Index index : step->pending) save(plan, step->tasks[index], Record());
      save(plan);
      start(*step);
    });
  }
  for (Step& step : plan.steps)
    if (step.is_sweep && step.state == State::finished) attempt(step, [&] { write_sweep_table(plan, step); });
  save(plan);
}

Record run_task(const Plan& plan, const Step& step, const Task& task, Words launcher, bool echo) {
  Record record{.starts = load_record(plan, task).starts + 1, .message = {}, .stamp = {}};
  save(plan, task, record);
  const std::string before = stamp_before(step, task);
  for (std::string& word : plan.command_of(step, task)) launcher.push_back(std::move(word));
  std::ofstream log(plan.log_of(task), std::ios::app);
  log << "$ " << typed(launcher) << '\n' << std::unitbuf;
  if (asked_to_stop()) return record;
  const Ended ended = run_process(launcher, [&](std::string_view text) {
    log << text;
    if (echo) fmt::print("{}", text);
  });
  // A signal that comes before the ranks are listening kills them, which is as resumable as a clean stop.
  record.exit = ended.exit != 0 && asked_to_stop() ? exit_stopped : ended.exit;
  if (ran_out_of_memory(ended)) record.exit = exit_out_of_memory;
  if (record.exit == 0 && !has_run(task, ended)) record.exit = exit_failed;
  if (record.exit == 0) record.stamp = before + stamp_after(step, task);
  if (record.exit != 0 && record.exit != exit_stopped) record.message = ended.complaint();
  save(plan, task, record);
  return record;
}

void mark_failed(const Plan& plan, Step& step, const Task& task, const Record& record) {
  constexpr Index most_lines = 20;
  if (step.state != State::failed) step.note.clear();
  step.state = State::failed;
  step.bad_input = record.exit == exit_bad_input;
  if (std::ranges::count(step.note, '\n') < most_lines)
    step.note += fmt::format("{}{}\nSee {}", step.note.empty() ? "" : "\n", record.message,
                             plan.log_of(task).string());
}

std::string status_of(const Plan& plan) {
  std::string text;
  for (const Step& step : plan.steps) {
    const std::string note = with_field(step.note, "\n", "\n    ");
    text += fmt::format("{:<20} {}{}{}\n", step.name, name_of(step.state),
                        note.empty()                  ? ""
                        : step.state == State::failed ? "\n    "
                                                      : " ",
                        note);
  }
  return text;
}

int exit_code_of(const Plan& plan) {
  const auto failed = std::ranges::find(plan.steps, State::failed, &Step::state);
  if (failed != plan.steps.end()) return failed->bad_input ? exit_bad_input : exit_failed;
  return std::ranges::count(plan.steps, State::finished, &Step::state) == std::ssize(plan.steps)
             ? 0
             : exit_stopped;
}

}  // namespace semcortex::pipeline
