// The one file that sees both MPI and HDF5.
#include "parallel/shared_hdf5.hpp"

#include <hdf5.h>
#include <mpi.h>

namespace semcortex::parallel {

io::Hdf5File open_shared_hdf5(const io::Path& path) {
  static const hid_t access = [] {
    H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
    const hid_t list = H5Pcreate(H5P_FILE_ACCESS);
    H5Pset_fapl_mpio(list, MPI_COMM_WORLD, MPI_INFO_NULL);
    return list;
  }();
  return {path, H5Fopen(path.c_str(), H5F_ACC_RDWR, access), true, true};
}

}  // namespace semcortex::parallel
