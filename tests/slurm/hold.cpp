// Preloaded into a job, this holds each rank in the middle of a stage until it is asked to stop, so that a
// test's signal does not race the job. HOLD_STAGE is the stage's file. A held rank adds a byte to the file
// HOLD_MARK, and once that has one for each rank, later runs go through.
#include <mpi.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <fstream>

namespace {

std::atomic<bool> asked_to_stop = false;
void (*own_handler)(int) = nullptr;

void hold_once() {
  const char* stage = std::getenv("HOLD_STAGE");
  const char* mark = std::getenv("HOLD_MARK");
  int ranks = 0;
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  if (own_handler != nullptr || stage == nullptr || mark == nullptr || !std::filesystem::exists(stage) ||
      std::filesystem::file_size(mark) >= static_cast<std::size_t>(ranks))
    return;
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  // The master goes last, since it deals no block while it is held.
  if (rank == 0 && std::filesystem::file_size(mark) + 1 < static_cast<std::size_t>(ranks)) {
    usleep(200000);
    return;
  }
  for (const int number : {SIGUSR1, SIGTERM}) {
    own_handler = std::signal(number, [](int caught) {
      own_handler(caught);
      asked_to_stop = true;
    });
  }
  std::ofstream(mark, std::ios::app) << '.';
  while (!asked_to_stop) usleep(10000);
}

}  // namespace

// NOLINTNEXTLINE(readability-*): it stands in for the library's function.
extern "C" int MPI_File_write_at(MPI_File file, MPI_Offset offset, const void* data, int count,
                                 MPI_Datatype type, MPI_Status* status) {
  hold_once();
  return PMPI_File_write_at(file, offset, data, count, type, status);
}
