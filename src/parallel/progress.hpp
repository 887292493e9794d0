#pragma once

#include "semcortex/parallel/runner.hpp"

namespace semcortex::parallel {

/// Reports a stage on standard error: one line that is redrawn on a terminal, and timed lines in a log.
class Progress {
 public:
  Progress(const Stage& stage, Index items_reused);

  void advance(Index items);
  void finish() const;

 private:
  void print(const std::string& state, bool last) const;

  const Stage* stage_;
  Index reused_;
  Index done_;
  bool on_terminal_;
  Clock::time_point start_ = Clock::now();
  double next_report_seconds_;
};

}  // namespace semcortex::parallel
