#include "semcortex/parallel/world.hpp"

#include <mpi.h>

#include <cstdlib>
#include <limits>

#include "parallel/backoff.hpp"
#include "parallel/shared_hdf5.hpp"
#include "semcortex/core/packing.hpp"

namespace semcortex::parallel {
namespace {

constexpr int gather_tag = 1;

void set_default(const char* name, const char* value) { setenv(name, value, 0); }

void configure_open_mpi() {
  // MPI-IO insists on a shared file pointer, and the default one has a semaphore that outlives a killed rank.
  set_default("OMPI_MCA_sharedfp", "lockedfile");
  set_default("OMPI_MCA_osc",
              "^monitoring,pt2pt,rdma,ucx");  // There is no one-sided traffic to load these for.
  const auto is_set = [](const char* name) { return std::getenv(name) != nullptr; };
  if (is_set("OMPI_COMM_WORLD_SIZE") || is_set("PMIX_RANK") || is_set("PMI_RANK")) return;
  // With no launcher there is no transport to choose, and looking for one takes a third of a second.
  set_default("OMPI_MCA_pml", "ob1");
  set_default("OMPI_MCA_btl", "self");
  set_default("OMPI_MCA_ess_singleton_isolated", "1");
  set_default("OMPI_MCA_orte_create_session_dirs", "0");  // Jobs that start together race to make them.
  set_default("HWLOC_COMPONENTS", "-pci,-opencl,-gl,-linuxio");
  set_default("HWLOC_PLUGINS_PATH", "");
  // Nor does one rank need these, and loading them is a good part of a tiny job.
  set_default("OMPI_MCA_coll", "^adapt,han,inter,monitoring,sm,sync,tuned");
  set_default("OMPI_MCA_io", "ompio");
  set_default("OMPI_MCA_fcoll", "individual");
  set_default("OMPI_MCA_op", "^avx");
  set_default("OMPI_MCA_state", "^hnp,novm,orted,tool");
  set_default("OMPI_MCA_errmgr", "^default_hnp,default_orted,default_tool");
  set_default("OMPI_MCA_shmem", "mmap");
}

/// MPI counts are 32-bit, so long messages go in parts.
template <class Transfer>
void transfer_in_parts(std::string& bytes, Transfer transfer) {
  constexpr std::size_t part = std::size_t{1} << 30;
  std::size_t size = bytes.size();
  transfer(&size, static_cast<int>(sizeof(size)));
  bytes.resize(size);
  for (std::size_t done = 0; done < size; done += part)
    transfer(&bytes[done], static_cast<int>(std::min(part, size - done)));
}

void broadcast(std::string& bytes, int root) {
  transfer_in_parts(bytes,
                    [&](void* data, int size) { MPI_Bcast(data, size, MPI_BYTE, root, MPI_COMM_WORLD); });
}

void send_bytes(std::string bytes, int to) {
  transfer_in_parts(
      bytes, [&](void* data, int size) { MPI_Send(data, size, MPI_BYTE, to, gather_tag, MPI_COMM_WORLD); });
}

std::string receive_bytes(int from) {
  std::string bytes;
  transfer_in_parts(bytes, [&](void* data, int size) {
    MPI_Recv(data, size, MPI_BYTE, from, gather_tag, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  });
  return bytes;
}

/// Passes every rank's bytes to the master along a binary tree. `absorb` sees them in rank order.
/// A fault here is between two ranks, out of the reach of a vote, so it ends the process.
template <class Save, class Absorb>
void gather_along_tree(const World& world, Save save, Absorb absorb) noexcept {
  for (int step = 1; step < world.size(); step *= 2) {
    if ((world.rank() & step) != 0) return send_bytes(save(), world.rank() - step);
    if (world.rank() + step < world.size()) absorb(receive_bytes(world.rank() + step));
  }
}

Ending ending_of(const std::exception_ptr& fault) {
  try {
    std::rethrow_exception(fault);
  } catch (const InputError& error) {
    return {Exit::bad_input, error.what()};
  } catch (const std::bad_alloc&) {
    return {Exit::failed, "out of memory\nRun it with --check to see what it needs."};
  } catch (const std::exception& error) {
    return {Exit::failed, error.what()};
  }
}

}  // namespace

World::World() {
  configure_open_mpi();
  start_hdf5();
  int granted = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &granted);
  ensure(granted >= MPI_THREAD_SERIALIZED, "an MPI that two threads may call in turn");
  MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
  MPI_Comm_size(MPI_COMM_WORLD, &size_);
  MPI_Comm node = MPI_COMM_NULL;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
  MPI_Comm_size(node, &ranks_on_node_);
  MPI_Comm_free(&node);
}

void World::finish() { MPI_Finalize(); }

void World::vote(const std::exception_ptr& fault) const { vote(fault, 0); }

void World::vote(const std::exception_ptr& fault, Index precedence) const {
  constexpr Index no_fault = std::numeric_limits<Index>::max();
  Index first = fault ? precedence * size_ + rank_ : no_fault;
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Iallreduce(MPI_IN_PLACE, &first, 1, MPI_INT64_T, MPI_MIN, MPI_COMM_WORLD, &request);
  int done = 0;
  for (const Backoff backoff; MPI_Test(&request, &done, MPI_STATUS_IGNORE) == MPI_SUCCESS && done == 0;)
    backoff.pause();
  if (first == no_fault) return;

  const int speaker = static_cast<int>(first % size_);
  Ending ending = speaker == rank_ ? ending_of(fault) : Ending{};
  MPI_Bcast(&ending.exit, sizeof(ending.exit), MPI_BYTE, speaker, MPI_COMM_WORLD);
  broadcast(ending.message, speaker);
  throw std::move(ending);
}

std::string World::ask_master(const std::function<std::string()>& work) const {
  std::string answer = is_master() ? work() : "";
  vote();
  broadcast(answer, 0);
  return answer;
}

std::vector<std::string> World::survey(Index items, const std::function<std::string(Index)>& look) const {
  std::string pieces;
  std::exception_ptr fault;
  Index item = rank_;
  Effort& effort = surveys_.emplace_back();
  try {
    for (; item < items; item += size_) {
      const Clock::time_point start = Clock::now();
      append_piece(pieces, look(item));
      effort.add(seconds_since(start));
    }
  } catch (const std::exception&) {
    fault = std::current_exception();
  }
  vote(fault, item);
  gather_along_tree(*this, [&] { return pieces; }, [&](const std::string& more) { pieces += more; });
  broadcast(pieces, 0);

  std::vector<std::string> answers(items);
  std::string_view rest = pieces;
  for (Index rank = 0; rank < size_; ++rank) {
    for (item = rank; item < items; item += size_) answers[item] = take_piece(rest);
  }
  return answers;
}

void World::merge(Tally& tally) const {
  if (size_ == 1) return;
  vote();
  const auto save = [&] { return std::string(text_of(tally.save())); };
  gather_along_tree(*this, save, [&](const std::string& other) { tally.absorb(bytes_of(other)); });
  const std::string total = ask_master(save);
  if (is_master()) return;
  tally.clear();
  tally.absorb(bytes_of(total));
}

}  // namespace semcortex::parallel
