#include "semcortex/pipeline/submit.hpp"

#include <fmt/ranges.h>

#include <thread>

#include "pipeline/checks.hpp"
#include "pipeline/config.hpp"
#include "pipeline/extension.hpp"
#include "pipeline/local.hpp"
#include "pipeline/process.hpp"
#include "pipeline/progress.hpp"
#include "pipeline/request.hpp"
#include "pipeline/slurm.hpp"
#include "semcortex/core/error.hpp"
#include "semcortex/core/text.hpp"

namespace semcortex::pipeline {
namespace {

std::string resources_of(const Request& request, const Step& step) {
  if (step.state == State::finished) return "finished earlier, so skipped";
  if (step.state == State::waiting)
    return fmt::format("checked and sized after {}", fmt::join(step.after, ", "));
  if (request.local) return fmt::format("ranks: {}", local_ranks(request.plan.site, step.needs));
  Words options = sbatch_options(request.plan, step);
  options.append_range(request.plan.site.sbatch_options);
  return "sbatch " + typed(options);
}

void print_plan(const Request& request) {
  fmt::print("cd {}\n", typed({request.plan.config_folder}));
  for (const Step& step : request.plan.steps) {
    fmt::print("\n# {}: {}\n", step.name, with_field(resources_of(request, step), "\n", " "));
    if (step.state == State::finished) continue;
    for (const Task& task : step.tasks) fmt::print("{}\n", typed(request.plan.command_of(step, task)));
  }
}

/// Nothing starts unless all that can be checked so far is sound.
void check_plan(Plan& plan) {
  std::filesystem::current_path(plan.config_folder);
  for (const Step& step : plan.steps) check_settings(plan, step);
  prepare(plan);
  for (const Step& step : plan.steps) {
    if (step.state == State::failed && step.bad_input) throw InputError("{}", step.note);
    if (step.state == State::failed) throw std::runtime_error(step.note);
  }
}

void check_not_running(const PlanLock& lock, const io::Path& out) {
  if (!lock.held())
    throw InputError("{}: a pipeline is running there\nFollow it with --status.", out.string());
  const Words jobs = has_plan(out) ? queued_jobs(load_plan(out)) : Words();
  if (!jobs.empty())
    throw InputError("{}: a pipeline is running there\nFollow it with --status, or end it with: scancel {}",
                     out.string(), fmt::join(jobs, " "));
}

void start_plan(Request& request) {
  Plan& plan = request.plan;
  if (!request.local && run_process({"sbatch", "--version"}).exit != 0)
    throw InputError("sbatch cannot be run here\nUse --local to run the pipeline on this machine.");
  if (has_plan(plan.out)) check_not_running(PlanLock(plan.out, PlanLock::Wait::no), plan.out);
  check_plan(plan);
  std::error_code left_to_lock;
  for (const io::Path& folder : {state_folder(plan.out), io::Path(plan.out) / "logs"})
    std::filesystem::create_directories(folder, left_to_lock);
  const PlanLock lock(plan.out, PlanLock::Wait::no);
  check_not_running(lock, plan.out);  // Checking took time.
  keep_earlier_result(plan);
  request.local ? run_locally(plan) : submit_ready_steps(plan);
}

/// The saved plan, and whether anything is still working on it.
std::pair<Plan, bool> look_at(const io::Path& out) {
  Plan plan = load_plan(out);
  const PlanLock lock(out, PlanLock::Wait::no);
  if (!lock.held()) return {plan, true};
  plan = load_plan(out);
  if (!queued_jobs(plan).empty()) return {plan, true};
  for (Step& step : plan.steps) {
    if (step.state != State::running) continue;
    step.state = State::stopped;
    step.note =
        step.job.empty() ? "" : fmt::format("as job {} and its follower have left the queue", step.job);
  }
  return {plan, false};
}

Plan last_state_of(const io::Path& out, bool wait) {
  for (double seconds = 1;; seconds = std::min(30.0, 1.05 * seconds)) {
    auto [plan, working] = look_at(out);
    if (!working || !wait) return std::move(plan);
    std::this_thread::sleep_for(std::chrono::duration<double>(seconds));
  }
}

int print_outcome(const Plan& plan) {
  fmt::print("{}", status_of(plan));
  for (const Step& step : plan.steps) {
    if (step.state != State::finished) continue;
    if (step.is_sweep) fmt::print("The sweep's table is {}\n", plan.table_of(step).string());
    if (step.command == "report") fmt::print("The report is {}/report.html\n", step.tasks[0].out);
  }
  return exit_code_of(plan);
}

int submit(const Words& words) {
  Request request = read_request(words);
  if (request.status) return print_outcome(last_state_of(request.plan.out, request.wait));
  if (request.dry_run) {
    check_plan(request.plan);
    print_plan(request);
    return 0;
  }
  start_plan(request);
  if (request.local) return print_outcome(request.plan);
  if (request.wait) return print_outcome(last_state_of(request.plan.out, true));
  const int code = print_outcome(request.plan);
  return code == exit_stopped ? 0 : code;  // Being in the queue is all that was asked.
}

int dispatch(const Words& words) {
  if (words[0] == "submit") return submit({words.begin() + 1, words.end()});
  if (words.size() != 3) throw InputError("only the jobs of semcortex submit call this");
  return (words[0] == task_command ? run_slurm_task : follow_slurm_step)(words[1], words[2]);
}

}  // namespace

std::optional<int> run_if_asked(const Words& words) {
  if (words.empty() || (words[0] != "submit" && words[0] != task_command && words[0] != follow_command))
    return std::nullopt;
  if (std::ranges::contains(words, "--help") || std::ranges::contains(words, "-h")) return std::nullopt;
  setenv("OPENBLAS_NUM_THREADS", "1", 0);  // Some builds start a thread for each core of a login node.
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  try {
    return dispatch(words);
  } catch (const std::exception& error) {
    fmt::print(stderr, "semcortex {}: {}\n", words[0], fmt::join(split(error.what(), '\n'), "\n  "));
    return dynamic_cast<const InputError*>(&error) != nullptr ? exit_bad_input : exit_failed;
  }
}

}  // namespace semcortex::pipeline
