find_library(DNNL_LIBRARY dnnl REQUIRED)
find_package(OpenMP REQUIRED COMPONENTS CXX)
pkg_check_modules(openblas REQUIRED IMPORTED_TARGET openblas)
# The archive calls OpenBLAS directly. The shared library loads a second LAPACK, which slows every start.
find_library(LAPACKE_LIBRARY NAMES liblapacke.a lapacke REQUIRED)
semcortex_module(numeric PUBLIC semcortex::core
                 PRIVATE ${DNNL_LIBRARY} OpenMP::OpenMP_CXX ${LAPACKE_LIBRARY} PkgConfig::openblas)
