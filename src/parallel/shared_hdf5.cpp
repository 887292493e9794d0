// The one file that sees both MPI and HDF5.
#include "parallel/shared_hdf5.hpp"

#include <fcntl.h>
#include <hdf5.h>
#include <mpi.h>
#include <unistd.h>

namespace semcortex::parallel {

void start_hdf5() {
  H5dont_atexit();
  H5open();
}

io::Hdf5File open_shared_hdf5(const io::Path& path) {
  static const hid_t access = [] {
    H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
    const hid_t list = H5Pcreate(H5P_FILE_ACCESS);
    H5Pset_fapl_mpio(list, MPI_COMM_WORLD, MPI_INFO_NULL);
    return list;
  }();
  // Open MPI 4 overflows a buffer on a path of about 250 bytes, so the folder goes by a short name. Closing
  // the file uses that name again, so it is kept until the next one is opened.
  static int folder = -1;
  if (folder >= 0) ::close(folder);
  folder = ::open(path.parent_path().c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  const io::Path short_name = io::Path("/proc/self/fd") / std::to_string(folder) / path.filename();
  return {path, H5Fopen(short_name.c_str(), H5F_ACC_RDWR, access), true, true};
}

}  // namespace semcortex::parallel
