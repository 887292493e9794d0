// Preloaded into a job, this holds it still at a chosen write, so that a test of a fault does not race it.
// PAUSE_LOG gets a byte for each write. The first rank to reach its PAUSE_AT-th links PAUSE_MARK to its pid.
#include <fcntl.h>
#include <mpi.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <string>

namespace {

void count_write() {
  static long writes = 0;
  if (const char* log = std::getenv("PAUSE_LOG")) {
    std::FILE* file = std::fopen(log, "a");
    std::fputc('.', file);
    std::fclose(file);
  }
  const char* at = std::getenv("PAUSE_AT");
  const char* mark = std::getenv("PAUSE_MARK");
  if (at == nullptr || mark == nullptr || ++writes != std::stol(at)) return;
  if (symlink(std::to_string(getpid()).c_str(), mark) != 0) return;
  while (true) pause();
}

}  // namespace

// NOLINTBEGIN(readability-*): these stand in for the libraries' functions.
extern "C" int MPI_File_write_at(MPI_File file, MPI_Offset offset, const void* data, int count,
                                 MPI_Datatype type, MPI_Status* status) {
  count_write();
  return PMPI_File_write_at(file, offset, data, count, type, status);
}

extern "C" int rename(const char* from, const char* to) noexcept {
  count_write();
  return renameat(AT_FDCWD, from, AT_FDCWD, to);
}
// NOLINTEND(readability-*)
