#pragma once

#include <exception>
#include <functional>
#include <string>
#include <vector>

#include "semcortex/parallel/effort.hpp"
#include "semcortex/parallel/tally.hpp"

namespace semcortex::parallel {

enum class Exit { done = 0, failed = 1, bad_input = 2, resumable = 75 };

/// An early end that all the ranks know of, and throw together. It is no std::exception, so that no handler
/// meant for one rank's fault catches it.
struct Ending {
  Exit exit;
  std::string message;
};

/// The ranks of the job. Every call here is collective and starts with a vote, so a rank that has thrown
/// meets the others at their next call, and nobody waits for ever.
class World {
 public:
  World();
  World(const World&) = delete;
  World& operator=(const World&) = delete;

  [[nodiscard]] int rank() const { return rank_; }
  [[nodiscard]] int size() const { return size_; }
  [[nodiscard]] int ranks_on_node() const { return ranks_on_node_; }
  [[nodiscard]] bool is_master() const { return rank_ == 0; }

  /// If any rank brings a fault, throws on every rank the Ending of the lowest such rank.
  void vote(const std::exception_ptr& fault = nullptr) const;

  /// Runs `work` on the master, and gives every rank its answer.
  std::string ask_master(const std::function<std::string()>& work) const;

  /// Shares out a quick look at each item, without a checkpoint, and gives every rank all the answers.
  /// If several looks throw, the error is that of the first item, at any rank count.
  std::vector<std::string> survey(Index items, const std::function<std::string(Index)>& look) const;

  /// This rank's part in each survey so far.
  [[nodiscard]] const std::vector<Effort>& surveys() const { return surveys_; }

  /// Leaves the total in every rank's copy.
  void merge(Tally& tally) const;

  /// Ends MPI. A destructor could not, since it may run on one rank alone.
  static void finish();

 private:
  void vote(const std::exception_ptr& fault, Index precedence) const;

  int rank_ = 0;
  int size_ = 1;
  int ranks_on_node_ = 1;
  mutable std::vector<Effort> surveys_;
};

}  // namespace semcortex::parallel
