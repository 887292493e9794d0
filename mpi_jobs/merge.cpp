#include "semcortex/job/command.hpp"
#include "semcortex/searchlight/conclusions.hpp"
#include "semcortex/searchlight/shards.hpp"

namespace semcortex::merge_command {
namespace {

class MergeCommand : public job::Command {
 public:
  void define(cli::Options& options) override {
    options
        .analysis("shards", folders_,
                  "The folders of every shard, and of the finished result that they extend, if any.")
        .positional()
        .required()
        .shown_as("DIR ...");
  }

  void run(job::Job& job) override {
    const searchlight::Shards shards(folders_);
    if (!job.begin(shards.announce(job))) return;
    job.publish([&](job::Result& result) {
      shards.record(result);
      searchlight::conclude(result);
    });
  }

 private:
  std::vector<io::Path> folders_;
};

const job::Registration<MergeCommand> registration("merge",
                                                   "Join the shards of a searchlight into one result.");

}  // namespace
}  // namespace semcortex::merge_command
