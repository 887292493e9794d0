#include <fmt/ranges.h>
#include <malloc.h>

#include "job/manual.hpp"
#include "job/state.hpp"
#include "semcortex/cli/parse.hpp"
#include "semcortex/job/command.hpp"
#include "semcortex/numeric/products.hpp"
#include "semcortex/parallel/stop.hpp"

namespace semcortex::job {
namespace {

/// The command that `words` start with, or an empty name.
std::string command_in(const std::vector<std::string>& words) {
  if (words.size() >= 2 && commands().contains(words[0] + " " + words[1])) return words[0] + " " + words[1];
  return !words.empty() && commands().contains(words[0]) ? words[0] : "";
}

std::vector<std::string> command_names() {
  std::vector<std::string> names;
  for (const auto& entry : commands()) names.push_back(entry.first);
  return names;
}

InputError unknown_command(const std::string& word) {
  const std::vector<std::string> names = command_names();
  std::vector<std::string> near = nearest_names(word, names);
  std::ranges::copy_if(names, std::back_inserter(near),
                       [&](const std::string& name) { return name.starts_with(word + " "); });
  if (near.empty()) return InputError("there is no command \"{}\"\nUse --help to list the commands.", word);
  return InputError("there is no command \"{}\"\nDid you mean {}?", word, fmt::join(near, " or "));
}

parallel::Ending run_to_ending(const parallel::World& world, const std::function<void()>& work) {
  try {
    try {
      work();
    } catch (const std::exception&) {
      world.vote(std::current_exception());
    }
  } catch (parallel::Ending& ending) {
    return std::move(ending);
  }
  return {parallel::Exit::done, ""};
}

void run_command(const parallel::World& world, const std::string& name, const std::vector<std::string>& words,
                 parallel::Clock::time_point start) {
  if (name.empty()) throw unknown_command(words.at(0));
  std::unique_ptr<Command> command = commands().at(name).make();
  cli::Options options;
  CommonSettings common;
  command->define(options);
  common.define(options);
  cli::parse(options, {name, command_names()}, {words.begin() + std::ssize(split(name, ' ')), words.end()});
  if (!common.out && !common.check)
    throw InputError("--out DIR is required\nIt is the folder for the result.");

  Job::State state{world, options, common, start, {name, {}, {}}};
  state.out = common.out.value_or("");
  Job job(state);
  parallel::Ending ending = run_to_ending(world, [&] {
    command->run(job);
    command.reset();  // NFS cannot remove a file that is still mapped.
    world.vote();
  });
  // MPI and HDF5 can report a full disk as an internal error, or as a bad file.
  if (ending.exit != parallel::Exit::done && ending.exit != parallel::Exit::resumable && state.folder &&
      state.folder->is_disk_full())
    ending = {parallel::Exit::failed,
              fmt::format("{}: No space left on device\nMake room, and run the same command again to resume.",
                          state.out.string())};
  if (ending.exit == parallel::Exit::bad_input && state.runner && state.folder) state.folder->mark_dead_end();
  if (ending.exit != parallel::Exit::done) throw std::move(ending);
  if (state.published && state.folder) state.folder->remove_checkpoint();
}

/// Otherwise each block's buffers go back to the system, and are faulted in again for the next.
void keep_freed_memory() {
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
  mallopt(M_TRIM_THRESHOLD, 128 << 20);
}

}  // namespace

std::map<std::string, CommandEntry>& commands() {
  static std::map<std::string, CommandEntry> known;
  return known;
}

io::Path shipped_file(const io::Path& name) {
  const io::Path beside = std::filesystem::canonical("/proc/self/exe").parent_path();
  const io::Path in_build = beside / "share/semcortex/presets";
  return (std::filesystem::exists(in_build) ? in_build : beside.parent_path() / "share/semcortex/presets") /
         name;
}

int run_program(int argc, char** argv) {
  parallel::listen_for_stop();
  const auto start = parallel::Clock::now();
  const std::vector<std::string> words(argv + 1, argv + argc);
  const std::string name = command_in(words);
  if (const std::optional<std::string> page = manual_page(name, words)) {
    std::fputs(page->c_str(), stdout);
    return static_cast<int>(words.empty() ? parallel::Exit::bad_input : parallel::Exit::done);
  }

  keep_freed_memory();
  numeric::use_one_thread();
  const parallel::World world;
  const parallel::Ending ending = run_to_ending(world, [&] { run_command(world, name, words, start); });
  std::fflush(stdout);
  if (world.is_master() && ending.exit != parallel::Exit::done) {
    const std::string message = fmt::format("semcortex{}{}: {}\n", name.empty() ? "" : " ", name,
                                            fmt::join(split(ending.message, '\n'), "\n  "));
    std::fputs(message.c_str(), stderr);
  }
  parallel::World::finish();
  // One rank's code is the job's, and a launcher complains once for each rank that gives one.
  return world.is_master() ? static_cast<int>(ending.exit) : 0;
}

}  // namespace semcortex::job
