#pragma once

#include <algorithm>
#include <chrono>

namespace semcortex::parallel {

using Clock = std::chrono::steady_clock;

inline double seconds_since(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

/// The time of work that is shared out. More ranks divide the total, down to the longest piece.
struct Effort {
  double seconds = 0;
  double longest = 0;

  void add(double piece) {
    seconds += piece;
    longest = std::max(longest, piece);
  }
};

}  // namespace semcortex::parallel
