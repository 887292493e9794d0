#pragma once

#include <algorithm>
#include <chrono>
#include <thread>

namespace semcortex::parallel {

/// Paces a polling loop. MPI's own waits spin, which would take the core from a thread that is computing.
class Backoff {
 public:
  void reset() { start_ = std::chrono::steady_clock::now(); }

  void pause() const {
    using std::chrono_literals::operator""us;
    const std::chrono::nanoseconds waited = std::chrono::steady_clock::now() - start_;
    if (waited > 50us) std::this_thread::sleep_for(std::min<std::chrono::nanoseconds>(waited / 4, 1000us));
  }

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

}  // namespace semcortex::parallel
