#pragma once

#include <functional>
#include <mutex>
#include <thread>

#include "semcortex/parallel/world.hpp"

namespace semcortex::parallel {

inline constexpr Index no_block = -1;

/// A rank's request for its next block.
struct Request {
  Index items_done = 0;
  double seconds = 0;  ///< that those took
  bool halt = false;   ///< it has failed or been signalled, so nobody should get more
};

/// Hands out blocks on demand. The master answers from a second thread, and so computes like any worker.
class Dealer {
 public:
  using Policy = std::function<Index(Request)>;

  /// `policy` runs on the master alone, one call at a time. Every rank must ask until it gets no_block.
  Dealer(const World& world, Policy policy);

  Index next(Request request);

  /// Hold this around any other MPI call while the dealer lives.
  [[nodiscard]] std::unique_lock<std::mutex> borrow_mpi() { return std::unique_lock(mpi_); }

 private:
  Index decide(Request request);
  bool answer_one(int& workers_left);
  void serve(int workers);

  bool is_master_;
  Policy policy_;
  std::mutex deciding_;
  std::mutex mpi_;
  std::jthread server_;
};

}  // namespace semcortex::parallel
