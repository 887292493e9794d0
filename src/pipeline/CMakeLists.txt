set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI REQUIRED COMPONENTS CXX)
semcortex_module(pipeline PUBLIC semcortex::job)
target_compile_definitions(semcortex_pipeline PRIVATE SEMCORTEX_MPIEXEC="${MPIEXEC_EXECUTABLE}")
target_compile_options(semcortex_pipeline PRIVATE $<$<CONFIG:Release>:-O1>)  # It has no hot loop.
