// A job with a known answer, which tests the runner and can be told to be slow or to fail.
#include <thread>

#include "semcortex/job/command.hpp"

namespace semcortex {

class ToyJob : public job::Command {
 public:
  void define(cli::Options& options) override {
    options.analysis("items", items_, "How many squares.").at_least(1).extendable();
    options.analysis("input", input_, "A file to digest.");
    options.analysis("empty", empty_, "Only deal empty blocks.");
    options.execution("block-ms", block_ms_, "The time of each block.");
    options.execution("fail-at", fail_at_, "The item that is bad input.");
    options.execution("fail-between", fail_between_, "Fail between stages, on the rank that did this item.");
    options.preset("anderson2015", {{"items", "51"}});
  }

  void run(job::Job& job) override {
    job.size("items", items_);
    if (!job.begin({.memory_per_rank = 1 << 20})) return;
    if (empty_) {
      const auto wait = [this](Block, parallel::BlockRows&) { pause(); };
      job.run({.name = "empty", .unit = "blocks", .items = items_, .compute = wait});
      return job.publish([](job::Result&) {});
    }
    const parallel::StageRows rows = job.run(squares());
    if (marked_) throw std::runtime_error("failed between stages");
    const auto seen = job.survey(3, [&](Index) { return std::to_string(sum_.values()[0]); });
    job.publish(
        [&](job::Result& result) {
          result.summary()["sum"] = sum_.values()[0];
          result.summary()["largest"] = largest_.values()[0];
          result.summary()["last"] = rows.values<Index>("squares").back();
          result.summary()["seen"] = seen;
          result.summary()["extended"] = job.extended_result().has_value();
          io::write_file(result.file(fmt::format("up_to_{}.txt", items_)), "done\n");
        },
        &rows);
  }

 private:
  parallel::Stage squares() {
    return {.name = "squares",
            .unit = "numbers",
            .items = items_,
            .block_size = 4,
            .outputs = {parallel::row_per_item<Index>("squares"), parallel::row_per_block<Index>("firsts")},
            .tallies = {&sum_, &largest_},
            .compute = [this](Block block, parallel::BlockRows& rows) { compute(block, rows); }};
  }

  void pause() const { std::this_thread::sleep_for(std::chrono::milliseconds(block_ms_)); }

  void compute(Block block, parallel::BlockRows& rows) {
    pause();
    rows.values<Index>("firsts")[0] = block.first;
    for (Index item = block.first; item < block.end(); ++item) {
      rows.values<Index>("squares")[item - block.first] = item * item;
      sum_.values()[0] += item * item;
      largest_.values()[0] = std::max(largest_.values()[0], item);
      marked_ = marked_ || item == fail_between_;
      if (item == fail_at_) throw InputError("item {} is bad", item);
    }
  }

  Index items_ = 100;
  std::optional<io::Path> input_;
  bool empty_ = false;
  Index block_ms_ = 0;
  Index fail_at_ = -1;
  Index fail_between_ = -1;
  bool marked_ = false;
  parallel::Sums<Index> sum_{1};
  parallel::Maxima<Index> largest_{1};
};

const job::Registration<ToyJob> toy_job("toy", "Sum squares.");
const job::Registration<ToyJob> other_job("other", "A second name, for sections of config files.");

}  // namespace semcortex

int main(int argc, char** argv) { return semcortex::job::run_program(argc, argv); }
