#include "pipeline/plan.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cstring>
#include <nlohmann/json.hpp>

#include "semcortex/core/error.hpp"
#include "semcortex/core/packing.hpp"
#include "semcortex/io/input_stream.hpp"

namespace semcortex::pipeline {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Site, account, partition, modules, launcher, sbatch_options, min_ranks,
                                   max_ranks, max_hours, notice_seconds, max_requeues)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Task, name, out, words, labels)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Needs, memory_per_rank, memory_per_node, core_seconds)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Step, name, command, after, tasks, tasks_alike, is_sweep, reused_shuffles,
                                   state, note, bad_input, pending, needs, submissions, job, follower)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Plan, out, config_folder, force, site, steps)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Record, starts, exit, message, stamp)

namespace {

/// CBOR rather than JSON text, because paths and messages need not be UTF-8.
void save_state(const io::Path& path, const nlohmann::json& value) {
  const std::vector<std::uint8_t> bytes = nlohmann::json::to_cbor(value);
  io::replace_file(path, std::as_bytes(std::span(bytes)));
}

template <class T>
std::optional<T> load_state(const io::Path& path) {
  if (!std::filesystem::exists(path)) return std::nullopt;
  try {
    return nlohmann::json::from_cbor(io::read_file(path)).get<T>();
  } catch (const nlohmann::json::exception&) {
    return std::nullopt;
  }
}

io::Path record_file(const Plan& plan, const Task& task) {
  return state_folder(plan.out) / (task.name + ".task");
}

}  // namespace

Step& Plan::step(const std::string& name) {
  const auto found = std::ranges::find(steps, name, &Step::name);
  if (found == steps.end()) throw InputError("{}: the pipeline has no step {}", out, name);
  return *found;
}

io::Path Plan::log_of(const Task& task) const { return io::Path(out) / "logs" / (task.name + ".log"); }

io::Path Plan::table_of(const Step& sweep) const { return io::Path(out) / (sweep.name + ".tsv"); }

Words Plan::command_of(const Step& step, const Task& task) const {
  Words words{std::filesystem::canonical("/proc/self/exe"), step.command};
  words.append_range(task.words);
  if (force && !std::ranges::contains(words, "--force")) words.emplace_back("--force");
  return words;
}

io::Path state_folder(const io::Path& out) { return out / ".pipeline"; }

void save(const Plan& plan) { save_state(state_folder(plan.out) / "plan", plan); }

bool has_plan(const io::Path& out) { return load_state<Plan>(state_folder(out) / "plan").has_value(); }

Plan load_plan(const io::Path& out) {
  std::optional<Plan> plan = load_state<Plan>(state_folder(out) / "plan");
  if (!plan) throw InputError("{}: no pipeline has been submitted there", out.string());
  return std::move(*plan);
}

void save(const Plan& plan, const Task& task, const Record& record) {
  save_state(record_file(plan, task), record);
}

Record load_record(const Plan& plan, const Task& task) {
  return load_state<Record>(record_file(plan, task)).value_or(Record());
}

// As with a command's own folder, a file system without locks is let through.
PlanLock::PlanLock(const io::Path& out, Wait wait)
    : descriptor_(open((state_folder(out) / "lock").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666)) {
  if (descriptor_ < 0) throw InputError("{}: cannot write there: {}", out.string(), std::strerror(errno));
  held_ = flock(descriptor_, wait == Wait::yes ? LOCK_EX : LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK;
}

PlanLock::~PlanLock() { close(descriptor_); }

}  // namespace semcortex::pipeline
