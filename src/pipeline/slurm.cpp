#include "pipeline/slurm.hpp"

#include <fmt/ranges.h>
#include <unistd.h>

#include "pipeline/config.hpp"
#include "pipeline/process.hpp"
#include "pipeline/progress.hpp"
#include "semcortex/job/command.hpp"

namespace semcortex::pipeline {
namespace {

Index slurm_ranks(const Site& site, const Needs& needs) {
  constexpr Index seconds_worth_a_rank = 60;
  return std::clamp(needs.core_seconds / seconds_worth_a_rank, site.min_ranks, site.max_ranks);
}

/// A quarter more than --check says, with the node's shared part spread over at most four ranks.
Index megabytes_per_rank(const Needs& needs, Index ranks) {
  const Index bytes = needs.memory_per_rank + needs.memory_per_node / std::min<Index>(ranks, 4);
  return 256 + ((bytes + bytes / 4) >> 20);
}

/// Three times the estimate, as CPUs differ, and ten minutes for starting and reading.
Index minutes_for(const Site& site, Index seconds) {
  return std::min(10 + divide_up(3 * seconds + site.notice_seconds, 60),
                  static_cast<Index>(60 * site.max_hours));
}

/// Slurm expands each % in the whole path, unless the path has a backslash, which it then takes for an
/// escape.
std::string log_pattern(const Plan& plan) {
  if (plan.out.contains('\\')) return with_field(plan.out, "\\", "\\\\") + "/logs/slurm.log";
  return with_field(plan.out, "%", "%%") + "/logs/slurm-%j.log";
}

Words job_options(const Plan& plan, const std::string& name, Index ranks, Index megabytes, Index seconds) {
  Words words{"--job-name=semcortex-" + name,
              fmt::format("--ntasks={}", ranks),
              fmt::format("--mem-per-cpu={}M", megabytes),
              fmt::format("--time={}", minutes_for(plan.site, seconds)),
              "--requeue",
              "--export=ALL",
              "--chdir=" + plan.out,
              "--output=" + log_pattern(plan),
              "--open-mode=append"};
  if (!plan.site.account.empty()) words.push_back("--account=" + plan.site.account);
  if (!plan.site.partition.empty()) words.push_back("--partition=" + plan.site.partition);
  return words;
}

/// Returns the job's id.
std::string sbatch(const Plan& plan, Words words, std::string_view command, const Step& step) {
  words.insert(words.begin(), {"sbatch", "--parsable"});
  words.append_range(plan.site.sbatch_options);
  words.push_back(job::shipped_file("").parent_path().parent_path() / "slurm/step.sbatch");
  words.append_range(plan.site.modules);
  words.insert(words.end(), {"--", std::filesystem::canonical("/proc/self/exe"), std::string(command),
                             plan.out, step.name});
  const std::string output = output_of(words);
  for (const std::string& line : pieces_of(output, '\n'))  // Sites add notices.
    if (std::string id = line.substr(0, line.find(';')); to_integer(id)) return id;
  throw std::runtime_error("sbatch gave no job id: " + output);
}

/// It runs --check, which reads tables and features, so it needs some memory.
void submit_follower(const Plan& plan, Step& step) {
  constexpr Index follower_megabytes = 4000;
  Words words = job_options(plan, "after-" + step.name, 1, follower_megabytes, 300);
  words.push_back("--dependency=afterany:" + step.job);
  step.follower = sbatch(plan, words, follow_command, step);
}

void submit_step(const Plan& plan, Step& step) {
  step.job = sbatch(plan, sbatch_options(plan, step), task_command, step);
  step.note = "or queued, as job " + step.job;
  try {
    submit_follower(plan, step);
  } catch (const std::exception&) {
    run_process({"scancel", step.job});
    throw;
  }
}

/// Otherwise new jobs would inherit this one's shape, such as its memory and binding.
void forget_own_job() {
  Words names;
  for (char** entry = environ; *entry != nullptr; ++entry) names.emplace_back(split(*entry, '=')[0]);
  for (const std::string& name : names)
    if (name.starts_with("SLURM_") && !name.starts_with("SLURM_CONF") && name != "SLURM_MPI_TYPE" &&
        name != "SLURM_CLUSTERS")
      unsetenv(name.c_str());
}

std::string job_of(const Step& step, Index task) {
  return step.tasks.size() > 1 ? fmt::format("{}_{}", step.job, task) : step.job;
}

/// Such as RUNNING or TIMEOUT. The controller forgets a job within minutes, and not every site keeps
/// accounts.
std::string slurm_state(const std::string& job) {
  for (const Words& query :
       {Words{"squeue", "--noheader", "--states=all", "--format=%T", "--jobs=" + job},
        Words{"sacct", "--noheader", "--allocations", "--parsable2", "--format=State", "--jobs=" + job}}) {
    const Ended ended = run_process(query);
    const std::string_view answer = trimmed(ended.output);
    if (ended.exit == 0 && !answer.empty()) return std::string(answer.substr(0, answer.find_first_of(" \n")));
  }
  return "UNKNOWN";
}

bool is_one_of(std::string_view state, std::initializer_list<std::string_view> states) {
  return std::ranges::contains(states, state);
}

/// Tasks that the cluster took away are made ready again, with twice the memory if they ran out of it.
void settle(const Plan& plan, Step& step) {
  std::vector<Index> again;
  bool starved = false;
  for (const Index index : step.pending) {
    Record record = load_record(plan, step.tasks[index]);
    if (record.exit == 0) continue;
    const std::string state =
        record.exit == exit_out_of_memory ? "OUT_OF_MEMORY" : slurm_state(job_of(step, index));
    starved = starved || state == "OUT_OF_MEMORY";
    if (is_one_of(state, {"TIMEOUT", "PREEMPTED", "NODE_FAIL", "BOOT_FAIL", "OUT_OF_MEMORY"}) &&
        std::max(record.starts, step.submissions) <= plan.site.max_requeues) {
      again.push_back(index);
      continue;
    }
    if (record.message.empty() || state == "OUT_OF_MEMORY")
      record.message = fmt::format("job {} ended as {}; Slurm's own log is in {}/logs", job_of(step, index),
                                   state, plan.out);
    mark_failed(plan, step, step.tasks[index], record);
  }
  if (step.state == State::failed) return;
  step.state = again.empty() ? State::finished : State::ready;
  step.note.clear();
  step.pending = again;
  if (starved) step.needs.memory_per_rank = megabytes_per_rank(step.needs, 1) << 21;
}

Words ids_in_queue() {
  return pieces_of(
      output_of({"squeue", "--all", "--noheader", "--format=%F", fmt::format("--user={}", getuid())}), '\n');
}

}  // namespace

Words sbatch_options(const Plan& plan, const Step& step) {
  const Index ranks = slurm_ranks(plan.site, step.needs);
  Words words = job_options(plan, step.name, ranks, megabytes_per_rank(step.needs, ranks),
                            step.needs.core_seconds / ranks);
  words.push_back(fmt::format("--signal=B:USR1@{}", plan.site.notice_seconds));
  if (step.tasks.size() > 1) words.push_back(fmt::format("--array={}", fmt::join(step.pending, ",")));
  return words;
}

void submit_ready_steps(Plan& plan) {
  forget_own_job();
  advance(plan, [&](Step& step) { submit_step(plan, step); });
}

Words queued_jobs(const Plan& plan) {
  Words own;
  for (const Step& step : plan.steps)
    if (step.state == State::running && !step.job.empty()) own.insert(own.end(), {step.job, step.follower});
  if (own.empty()) return own;
  const Words queued = ids_in_queue();
  std::erase_if(own, [&](const std::string& id) { return !std::ranges::contains(queued, id); });
  return own;
}

int run_slurm_task(const io::Path& out, const std::string& step_name) {
  relay_stop_signals();
  Plan plan = load_plan(out);
  std::filesystem::current_path(plan.config_folder);
  const auto variable = [](const char* name) {
    return std::getenv(name) != nullptr ? std::getenv(name) : "0";
  };
  const Step& step = plan.step(step_name);
  const Index index = std::stol(variable("SLURM_ARRAY_TASK_ID"));
  const Task& task = step.tasks.at(index);
  // An array's last task bears the id of the whole array, so that id alone would requeue them all.
  const std::string job = step.tasks.size() > 1 ? fmt::format("{}_{}", variable("SLURM_ARRAY_JOB_ID"), index)
                                                : variable("SLURM_JOB_ID");
  Record record = load_record(plan, task);
  if (record.starts <= plan.site.max_requeues)  // Slurm may requeue a job too.
    record = run_task(plan, step, task, pieces_of(plan.site.launcher, ' '), false);
  if (record.exit != exit_stopped) return record.exit;
  if (record.starts > plan.site.max_requeues) {
    record.message = fmt::format(
        "{} was stopped {} times, which is more than max-requeues allows\n"
        "Its work is kept: submit again to resume.",
        task.name, record.starts);
    save(plan, task, record);
  } else if (slurm_state(job) == "RUNNING") {  // Requeuing would revive a job that its user has cancelled.
    output_of({"scontrol", "requeue", job});
  }
  return exit_stopped;
}

int follow_slurm_step(const io::Path& out, const std::string& step_name) {
  const PlanLock lock(out, PlanLock::Wait::yes);
  Plan plan = load_plan(out);
  std::filesystem::current_path(plan.config_folder);
  Step& step = plan.step(step_name);
  const auto failures = [&] { return std::ranges::count(plan.steps, State::failed, &Step::state); };
  const auto failures_before = failures();
  if (step.state == State::running) attempt(step, [&] { settle(plan, step); });
  submit_ready_steps(plan);
  fmt::print("{}", status_of(plan));
  return failures() > failures_before ? exit_failed : 0;
}

}  // namespace semcortex::pipeline
