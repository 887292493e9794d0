#include "semcortex/parallel/stop.hpp"

#include <atomic>
#include <csignal>

namespace semcortex::parallel {
namespace {

std::atomic<bool> signalled = false;

}  // namespace

void listen_for_stop() {
  struct sigaction action{};
  action.sa_handler = [](int /*signal*/) { signalled = true; };
  action.sa_flags = SA_RESTART;
  sigaction(SIGUSR1, &action, nullptr);
  sigaction(SIGTERM, &action, nullptr);
  std::signal(SIGXFSZ, SIG_IGN);  // A file-size limit is then an error with a message.
}

bool stop_signalled() { return signalled; }

}  // namespace semcortex::parallel
