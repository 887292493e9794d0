#include "io/child_process.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdlib>
#include <system_error>
#include <utility>

namespace semcortex::io {
namespace {

bool read_line_from(std::FILE* file, std::string& line) {
  char* text = nullptr;
  std::size_t room = 0;
  const ssize_t size = ::getline(&text, &room, file);
  const std::unique_ptr<char, decltype(&std::free)> owner(text, &std::free);
  line = size > 0 ? std::string(text, text[size - 1] == '\n' ? size - 1 : size) : "";
  return size > 0;
}

/// Returns an error number. Schedulers send SIGUSR1 to every process of a job, and the child must outlive it
/// for the work in flight to finish.
int spawn_child(pid_t& id, std::vector<std::string>& arguments, int output, int errors) {
  std::vector<char*> words(arguments.size() + 1);
  for (std::size_t i = 0; i < arguments.size(); ++i) words[i] = arguments[i].data();
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, errors, STDERR_FILENO);
  sigset_t blocked;
  sigemptyset(&blocked);
  for (const int signal : {SIGUSR1, SIGTERM, SIGINT}) sigaddset(&blocked, signal);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigmask(&attributes, &blocked);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
  const int error = posix_spawnp(&id, words[0], &actions, &attributes, words.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  return error;
}

int wait_for_child(pid_t id) {
  int status = 0;
  while (waitpid(id, &status, 0) < 0 && errno == EINTR) continue;
  return status;
}

}  // namespace

// Errors go to a file, because a second pipe could fill up while the first is being read.
ChildProcess::ChildProcess(std::vector<std::string> arguments)
    : errors_(std::tmpfile(), &std::fclose), output_(nullptr, &std::fclose) {
  std::array<int, 2> ends{};
  if (!errors_ || pipe2(ends.data(), O_CLOEXEC) != 0)
    throw std::system_error(errno, std::generic_category(), arguments[0]);
  fcntl(ends[0], F_SETPIPE_SZ, 1 << 20);
  output_.reset(fdopen(ends[0], "r"));
  const int error = spawn_child(id_, arguments, ends[1], fileno(errors_.get()));
  close(ends[1]);
  if (error != 0) throw std::system_error(error, std::generic_category(), arguments[0]);
}

ChildProcess::~ChildProcess() {
  if (id_ == 0) return;
  kill(id_, SIGKILL);
  wait_for_child(id_);
}

Index ChildProcess::read(std::span<std::byte> out) {
  return static_cast<Index>(std::fread(out.data(), 1, out.size(), output_.get()));
}

bool ChildProcess::read_line(std::string& line) { return read_line_from(output_.get(), line); }

ChildProcess::Outcome ChildProcess::wait() {
  Outcome outcome{wait_for_child(std::exchange(id_, 0)) == 0, {}};
  std::fseek(errors_.get(), 0, SEEK_SET);
  read_line_from(errors_.get(), outcome.complaint);
  return outcome;
}

}  // namespace semcortex::io
