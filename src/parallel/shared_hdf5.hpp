#pragma once

#include "semcortex/io/hdf5.hpp"

namespace semcortex::parallel {

/// Call before MPI starts, and HDF5 never shuts down. Doing so crashes it if a full disk has failed a close.
void start_hdf5();

/// Opens a file on all the ranks through MPI-IO. Each may then write slabs of the existing datasets on its
/// own, but must change no metadata, and all must call close().
io::Hdf5File open_shared_hdf5(const io::Path& path);

}  // namespace semcortex::parallel
