#include "parallel/progress.hpp"

#include <fmt/chrono.h>
#include <unistd.h>

#include <cstdio>

namespace semcortex::parallel {
namespace {

std::string describe_seconds(double seconds) {
  if (seconds < 100) return fmt::format("{:.1f} s", seconds);
  if (seconds < 6000) return fmt::format("{:.0f} min", seconds / 60);
  return fmt::format("{:.1f} h", seconds / 3600);
}

}  // namespace

Progress::Progress(const Stage& stage, Index items_reused)
    : stage_(&stage),
      reused_(items_reused),
      done_(items_reused),
      on_terminal_(isatty(STDERR_FILENO) != 0),
      next_report_seconds_(on_terminal_ ? 0.2 : 1) {
  if (reused_ > 0 && stage.block_count() > 1) print("reused from the checkpoint", true);
}

void Progress::advance(Index items) {
  done_ += items;
  const double elapsed = seconds_since(start_);
  if (elapsed < next_report_seconds_ || done_ == reused_ || done_ == stage_->items) return;
  next_report_seconds_ = elapsed + (on_terminal_ ? 0.2 : std::min(elapsed, 60.0));
  const double left =
      elapsed * static_cast<double>(stage_->items - done_) / static_cast<double>(done_ - reused_);
  print(describe_seconds(left) + " left", false);
}

void Progress::finish() const {
  const double elapsed = seconds_since(start_);
  if (done_ > reused_ && (stage_->block_count() > 1 || elapsed > 1))
    print("took " + describe_seconds(elapsed), true);
}

void Progress::print(const std::string& state, bool last) const {
  const std::string line = fmt::format("{}: {} of {} {} ({}%), {}", stage_->name, done_, stage_->items,
                                       stage_->unit, 100 * done_ / stage_->items, state);
  const std::time_t now = std::time(nullptr);
  std::tm local{};
  localtime_r(&now, &local);
  const std::string text = on_terminal_ ? fmt::format("\r\033[K{}{}", line, last ? "\n" : "\r")
                                        : fmt::format("{:%F %T} {}\n", local, line);
  std::fputs(text.c_str(), stderr);  // Unchecked: a full log must not end the job.
}

}  // namespace semcortex::parallel
