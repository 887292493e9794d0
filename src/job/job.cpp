#include "semcortex/job/job.hpp"

#include "job/report_files.hpp"
#include "semcortex/core/digest.hpp"
#include "semcortex/job/settings.hpp"

namespace semcortex::job {
namespace {

/// The program, its libraries and MPI, before any data.
constexpr Index resident_bytes = Index{96} << 20;

void print_needs(const Json& sizes, const Needs& needs) {
  for (const auto& [label, count] : sizes.items()) fmt::print("{}: {}\n", label, count.get<Index>());
  const auto print = [](const char* label, Index bytes) {
    fmt::print("{}: {} ({} bytes)\n", label, describe_bytes(bytes), bytes);
  };
  print("memory for each rank", needs.memory_per_rank + resident_bytes);
  print("memory shared on each node", needs.memory_per_node);
  print("disk", needs.disk);
  fmt::print("time on one core, roughly: {:.0f} seconds\n", std::ceil(needs.core_seconds + 1));
}

std::set<std::string> extendable_options(const std::deque<cli::Option>& options) {
  std::set<std::string> names;
  for (const cli::Option& option : options)
    if (option.is_extendable) names.insert(option.name);
  return names;
}

/// Fills in the fingerprint, and returns the names of the extendable options.
std::set<std::string> take_fingerprint(Job::State& state) {
  if (state.borrowed_command_line) return extendable_options(Settings(state.fingerprint.command).options());
  for (const cli::Option& option : state.options.all()) {
    if (!option.changes_result) continue;
    cli::Resolved resolved = option.resolve();
    state.fingerprint.settings[option.name] = std::move(resolved.words);
    state.inputs.insert(resolved.files.begin(), resolved.files.end());
    if (!option.given) state.fingerprint.left_at_default.insert(option.name);
  }
  state.fingerprint.inputs.merge(digest_files(state.world, state.inputs));
  for (const auto& [file, digest] : state.earlier_digests)
    if (state.fingerprint.inputs.at(file) != digest)
      throw InputError("{} has changed since an earlier result was made from it\nMake that result again.",
                       file);
  return extendable_options(state.options.all());
}

std::optional<parallel::Clock::time_point> deadline_of(const Job::State& state) {
  if (!state.common.stop_after_seconds) return std::nullopt;
  const std::chrono::duration<double> allowed(*state.common.stop_after_seconds);
  return state.start + std::chrono::duration_cast<parallel::Clock::duration>(allowed);
}

}  // namespace

std::uint64_t Job::seed() const { return state_->common.seed; }

Index Job::memory_budget() const { return state_->common.memory_budget(state_->world.ranks_on_node()); }

bool Job::given(std::string_view option) const { return state_->options.given(option); }

void Job::input(const io::Path& file) {
  cli::Resolved resolved;
  cli::Value<io::Path>::resolve(file, resolved);
  state_->inputs.insert(resolved.files.at(0));
}

void Job::input(const std::string& label, std::uint64_t digest) {
  state_->fingerprint.inputs[label] = digest_text(digest);
}

void Job::inputs_of(const StoredResult& earlier) {
  for (const auto& [file, digest] : earlier.inputs.items()) {
    state_->inputs.insert(file);
    state_->earlier_digests.emplace_back(file, digest.get<std::string>());
  }
}

void Job::stand_in_for(const StoredResult& other, const Json& settings, std::string command_line) {
  Fingerprint& fingerprint = state_->fingerprint;
  fingerprint.command = other.command;
  settings.get_to(fingerprint.settings);
  other.inputs.get_to(fingerprint.inputs);
  state_->borrowed_command_line = std::move(command_line);
}

std::vector<std::string> Job::survey(Index items, const std::function<std::string(Index)>& look) {
  return state_->world.survey(items, look);
}

void Job::size(const std::string& label, Index count) { state_->sizes[label] = count; }

void Job::warn(const std::string& message) {
  if (!state_->world.is_master()) return;
  state_->warnings.push_back(message);
  std::fputs(fmt::format("warning: {}\n", message).c_str(), stderr);
}

bool Job::begin(const Needs& needs) {
  State& state = *state_;
  if (state.common.check && state.world.is_master()) print_needs(state.sizes, needs);
  // --check may run on a login node, whose memory says nothing of the job's.
  if (needs.memory_per_rank > memory_budget() && (!state.common.check || state.common.memory)) {
    throw InputError(
        "each rank needs {} of memory, but has {}\nAsk for more, run fewer ranks on a node, or raise "
        "--memory.",
        describe_bytes(needs.memory_per_rank), describe_bytes(memory_budget()));
  }
  if (state.common.check) return false;

  const std::set<std::string> extendable = take_fingerprint(state);
  const auto start = static_cast<OutputFolder::Start>(state.world.ask_master([&] {
    const OutputFolder& folder = state.folder.emplace(state.out, state.common.force);
    return std::string(1, static_cast<char>(folder.prepare(state.fingerprint, extendable)));
  })[0]);
  if (start == OutputFolder::Start::already_done) {
    if (!state.world.is_master()) return false;
    fmt::print("{} already holds this result.\n", state.out.string());
    add_missing_report(state);
    return false;
  }
  const auto version = [&] { return StoredResult(state.out).is_from_this_version() ? "same" : "other"; };
  state.extending = start == OutputFolder::Start::extend && state.world.ask_master(version) == "same";
  const std::string key =
      state.fingerprint.json() + SEMCORTEX_VERSION + (state.extending ? " extending" : "");
  state.runner.emplace(state.world, std::filesystem::absolute(OutputFolder::checkpoint_in(state.out)),
                       digest(key), deadline_of(state));
  return true;
}

std::optional<io::Path> Job::extended_result() const {
  return state_->extending ? std::optional(state_->out / "result.h5") : std::nullopt;
}

parallel::StageRows Job::run(const parallel::Stage& stage) {
  if (!state_->runner) throw std::logic_error("a stage was run before Job::begin");
  return state_->runner->run(stage);
}

void Job::publish(const std::function<void(Result&)>& write, const parallel::StageRows* adopted) {
  state_->world.vote();  // No result if any rank has failed.
  if (state_->world.is_master()) publish_result(*state_, write, adopted);
}

}  // namespace semcortex::job
