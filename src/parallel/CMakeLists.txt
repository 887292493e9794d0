find_package(Threads REQUIRED)
semcortex_module(parallel PUBLIC semcortex::io PRIVATE semcortex_hdf5 Threads::Threads)
