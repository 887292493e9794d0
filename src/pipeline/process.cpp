#include "pipeline/process.hpp"

#include <fcntl.h>
#include <fmt/ranges.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>
#include <system_error>

#include "semcortex/cli/help.hpp"

namespace semcortex::pipeline {
namespace {

std::atomic<bool> stop_noted = false;
std::atomic<pid_t> relay_target = 0;

void relay_stop(int /*signal*/) {
  stop_noted = true;
  if (const pid_t target = relay_target; target > 0) kill(target, SIGUSR1);
}

/// Returns an error number.
int spawn_into(pid_t& id, Words& words, int output) {
  std::vector<char*> pointers(words.size() + 1);
  std::ranges::transform(words, pointers.begin(), [](std::string& word) { return word.data(); });
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  for (const int stream : {STDOUT_FILENO, STDERR_FILENO})
    posix_spawn_file_actions_adddup2(&actions, output, stream);
  const int error = posix_spawnp(&id, pointers[0], &actions, nullptr, pointers.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  return error;
}

}  // namespace

std::string Ended::complaint() const {
  const std::vector<std::string_view> lines = split(trimmed(output), '\n');
  auto first = std::ranges::find_if(
      lines, [](std::string_view line) { return line.starts_with("semcortex ") && line.contains(": "); });
  if (first == lines.end()) {
    first -= std::min<Index>(std::ssize(lines), 6);
    return fmt::format("exit code {}: {}", exit, fmt::join(first, lines.end(), "\n  "));
  }
  const auto end =
      std::find_if_not(first + 1, lines.end(), [](std::string_view line) { return line.starts_with("  "); });
  return fmt::format("{}", fmt::join(first, end, "\n"));
}

Ended run_process(Words words, const std::function<void(std::string_view)>& echo) {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) throw std::system_error(errno, std::generic_category(), words[0]);
  pid_t id = 0;
  const int error = spawn_into(id, words, ends[1]);
  close(ends[1]);
  if (echo && error == 0) relay_target = id;
  Ended ended;
  std::array<char, 4096> buffer{};
  for (ssize_t count = 0; (count = read(ends[0], buffer.data(), buffer.size())) > 0;) {
    ended.output.append(buffer.data(), count);
    if (echo) echo(std::string_view(buffer.data(), count));
  }
  close(ends[0]);
  relay_target = 0;
  if (error != 0) return {127, fmt::format("{}: {}", words[0], std::generic_category().message(error))};
  int status = 0;
  waitpid(id, &status, 0);
  ended.exit = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
  return ended;
}

std::string output_of(const Words& words) {
  const Ended ended = run_process(words);
  if (ended.exit != 0) throw std::runtime_error(fmt::format("{} ended with {}", words[0], ended.complaint()));
  return std::string(trimmed(ended.output));
}

void relay_stop_signals() {
  struct sigaction action{};
  action.sa_handler = relay_stop;
  action.sa_flags = SA_RESTART;
  for (const int signal : {SIGUSR1, SIGTERM}) sigaction(signal, &action, nullptr);
}

bool asked_to_stop() { return stop_noted; }

std::string typed(const Words& words) {
  std::string line;
  for (const std::string& word : words) line += (line.empty() ? "" : " ") + cli::shell_quoted(word);
  return line;
}

}  // namespace semcortex::pipeline
