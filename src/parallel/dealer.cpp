#include "parallel/dealer.hpp"

#include <mpi.h>

#include "parallel/backoff.hpp"

namespace semcortex::parallel {
namespace {

constexpr int request_tag = 2;
constexpr int block_tag = 3;

}  // namespace

Dealer::Dealer(const World& world, Policy policy)
    : is_master_(world.is_master()), policy_(std::move(policy)) {
  if (is_master_ && world.size() > 1)
    server_ = std::jthread([this, workers = world.size() - 1] { serve(workers); });
}

Index Dealer::decide(Request request) {
  const std::scoped_lock lock(deciding_);
  return policy_(request);
}

Index Dealer::next(Request request) {
  if (is_master_) return decide(request);
  Index block = no_block;
  MPI_Sendrecv(&request, sizeof(request), MPI_BYTE, 0, request_tag, &block, 1, MPI_INT64_T, 0, block_tag,
               MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  return block;
}

bool Dealer::answer_one(int& workers_left) {
  const std::unique_lock lock = borrow_mpi();
  int waiting = 0;
  MPI_Status status{};
  // The first probe may only move a message in from the transport.
  for (int probe = 0; probe < 2 && waiting == 0; ++probe)
    MPI_Iprobe(MPI_ANY_SOURCE, request_tag, MPI_COMM_WORLD, &waiting, &status);
  if (waiting == 0) return false;
  Request request;
  MPI_Recv(&request, sizeof(request), MPI_BYTE, status.MPI_SOURCE, request_tag, MPI_COMM_WORLD,
           MPI_STATUS_IGNORE);
  const Index block = decide(request);
  MPI_Send(&block, 1, MPI_INT64_T, status.MPI_SOURCE, block_tag, MPI_COMM_WORLD);
  if (block == no_block) --workers_left;
  return true;
}

void Dealer::serve(int workers) {
  Backoff backoff;
  while (workers > 0) {
    if (answer_one(workers)) {
      backoff.reset();
    } else {
      backoff.pause();
    }
  }
}

}  // namespace semcortex::parallel
