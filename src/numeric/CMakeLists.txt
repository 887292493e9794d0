find_library(DNNL_LIBRARY dnnl REQUIRED)
find_package(OpenMP REQUIRED COMPONENTS CXX)
pkg_check_modules(openblas REQUIRED IMPORTED_TARGET openblas)
# The archives call OpenBLAS directly. The shared libraries load a second LAPACK, which slows every start.
find_library(LAPACKE_LIBRARY NAMES liblapacke.a lapacke openblas REQUIRED)
find_library(ARPACK_LIBRARY NAMES libarpack.a arpack REQUIRED)
if(ARPACK_LIBRARY MATCHES "\\.a$")
  list(APPEND ARPACK_LIBRARY gfortran)
endif()
semcortex_module(numeric PUBLIC semcortex::core
                 PRIVATE ${DNNL_LIBRARY} OpenMP::OpenMP_CXX ${LAPACKE_LIBRARY} ${ARPACK_LIBRARY}
                         PkgConfig::openblas)
