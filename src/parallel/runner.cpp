#include "semcortex/parallel/runner.hpp"

#include <fmt/ranges.h>

#include "parallel/dealer.hpp"
#include "parallel/progress.hpp"
#include "parallel/row_file.hpp"
#include "parallel/tally_files.hpp"
#include "semcortex/core/digest.hpp"
#include "semcortex/parallel/stop.hpp"

namespace semcortex::parallel {
namespace {

/// A smaller result is quicker to send to the disk in one go.
constexpr Index large_file_bytes = Index{32} << 20;

std::uint64_t key_of(const Stage& stage, std::uint64_t job_key) {
  std::string layout = fmt::format("{} {} {} {} {}", stage.name, stage.items, stage.block_size,
                                   stage.block_starts, stage.tallies.size());
  for (const Output& output : stage.outputs) {
    layout += fmt::format(" {} {}{} {}", output.name, static_cast<char>(output.type.kind), output.type.bytes,
                          output.row_shape);
  }
  return digest(layout, job_key);
}

}  // namespace

class Runner::StageRun {
 public:
  StageRun(Runner& runner, const Stage& stage)
      : runner_(runner),
        world_(*runner.world_),
        stage_(stage),
        rows_(world_, stage, runner.folder_ / (stage.name + ".h5"), key_of(stage, runner.key_)),
        tallies_(world_, stage, runner.folder_ / (stage.name + ".tallies"), key_of(stage, runner.key_)) {}

  StageRows run() {
    const Clock::time_point start = Clock::now();
    for (Tally* tally : stage_.tallies) tally->clear();
    recover();
    if (!pending_.empty()) work();
    tallies_.total(!pending_.empty());
    runner_.records_.push_back({stage_.name, stage_.block_count(),
                                stage_.block_count() - std::ssize(pending_), row_bytes_,
                                tallies_.saved_bytes(), start, seconds_since(start), work_});
    return stage_.outputs.empty() ? StageRows() : StageRows(rows_.path(), stage_.outputs);
  }

 private:
  void recover() {
    std::vector<bool> done = tallies_.recover(rows_.recover());
    if (stage_.outputs.empty() && stage_.tallies.empty())
      done.assign(done.size(), false);  // It leaves no trace.
    if (!stage_.outputs.empty()) row_bytes_ = static_cast<Index>(std::filesystem::file_size(rows_.path()));
    Index items_reused = stage_.items;
    for (Index index = 0; index < stage_.block_count(); ++index) {
      if (done[index]) continue;
      pending_.push_back(index);
      items_reused -= stage_.block(index).count;
    }
    if (world_.is_master()) progress_.emplace(stage_, items_reused);
  }

  /// Each run deals at least one block before its deadline counts, so that repeating it always finishes.
  Index deal(Request request) {
    if (progress_) progress_->advance(request.items_done);
    work_.add(request.seconds);
    const bool overdue = runner_.dealt_any_ && runner_.deadline_ && Clock::now() >= *runner_.deadline_;
    halted_ = halted_ || request.halt || overdue;
    if (halted_ || dealt_ == pending_.size()) return no_block;
    runner_.dealt_any_ = true;
    return pending_[dealt_++];
  }

  void work() {
    rows_.open();
    const std::exception_ptr fault = take_blocks();
    world_.vote();  // It sleeps while others finish, where the collective close would spin.
    rows_.close();
    const bool stopped =
        !world_.ask_master([&] { return dealt_ < pending_.size() ? "stopped" : ""; }).empty();
    // A block that failed may have left half of itself in this rank's tallies.
    if (stopped && !fault) tallies_.save(own_blocks_);
    world_.vote(fault);
    if (progress_) progress_->finish();
    if (stopped)
      throw Ending{Exit::resumable, "stopped before the end\nRun the same command again to resume."};
  }

  std::exception_ptr take_blocks() {
    Dealer dealer(world_, [this](Request request) { return deal(request); });
    BlockRows rows(stage_.outputs);
    std::exception_ptr fault;
    Request request;
    while (true) {
      request.halt = fault != nullptr || stop_signalled();
      const Index index = dealer.next(request);
      if (index == no_block) return fault;
      const Block block = stage_.block(index);
      try {
        const Clock::time_point start = Clock::now();
        compute(block, rows, dealer);
        request = {block.count, seconds_since(start)};
      } catch (const std::exception&) {
        fault = std::current_exception();
        request = {};
      }
    }
  }

  void compute(Block block, BlockRows& rows, Dealer& dealer) {
    rows.reset(block);
    stage_.compute(block, rows);
    {
      const std::unique_lock lock = dealer.borrow_mpi();
      rows_.write(block, rows);
    }
    // Any other checkpoint is best left in the page cache, from which it is deleted several times faster.
    if (stage_.may_become_result && row_bytes_ > large_file_bytes) io::start_sync_to_disk(rows_.path());
    own_blocks_.push_back(block.index);
    save_tallies_if_due();
  }

  /// As often as costs 2% of the time, and less often the more ranks share the file system.
  void save_tallies_if_due() {
    const double interval = std::max(50 * runner_.tally_save_seconds_, std::min(0.05 * world_.size(), 60.0));
    if (stage_.tallies.empty() || seconds_since(last_save_) < interval) return;
    last_save_ = Clock::now();
    tallies_.save(own_blocks_);
    runner_.tally_save_seconds_ = seconds_since(last_save_);
  }

  Runner& runner_;
  const World& world_;
  const Stage& stage_;
  RowFile rows_;
  TallyFiles tallies_;
  Index row_bytes_ = 0;
  std::vector<Index> pending_;
  std::vector<Index> own_blocks_;
  Clock::time_point last_save_ = Clock::now();

  // The master's alone.
  std::optional<Progress> progress_;
  Effort work_;
  std::size_t dealt_ = 0;
  bool halted_ = false;
};

StageRows Runner::run(const Stage& stage) {
  ensure(!std::ranges::contains(records_, stage.name, &StageRecord::name),
         "each stage to have a name of its own");
  return StageRun(*this, stage).run();
}

}  // namespace semcortex::parallel
