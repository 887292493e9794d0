#pragma once

#include "semcortex/job/job.hpp"

namespace semcortex::searchlight {

/// The results of `--shard`, and perhaps the finished result whose shuffles they skip.
class Shards {
 public:
  /// Refuses any that is missing, repeated, unfinished, or made with other settings or inputs.
  explicit Shards(const std::vector<io::Path>& folders);

  /// Makes the job's result pass for that of the single run, and gives the job its sizes and warnings.
  job::Needs announce(job::Job& job) const;

  /// Stores what the single run would have recorded.
  void record(job::Result& result) const;

 private:
  struct Share {
    io::Path folder;
    std::string shard;  // Such as 0/8; empty for a finished result.
    Block shuffles;
  };

  void check_cover() const;

  std::vector<Share> shares_;               // By their first shuffle.
  std::optional<job::StoredResult> first_;  // Shard 0.
};

}  // namespace semcortex::searchlight
