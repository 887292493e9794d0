set(HDF5_PREFER_PARALLEL ON)
find_package(HDF5 REQUIRED COMPONENTS C)
if(NOT HDF5_IS_PARALLEL)
  message(FATAL_ERROR "semcortex needs an HDF5 built for MPI; point HDF5_ROOT at one.")
endif()
set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI REQUIRED COMPONENTS CXX)
add_library(semcortex_hdf5 INTERFACE)
target_link_libraries(semcortex_hdf5 INTERFACE HDF5::HDF5 MPI::MPI_CXX)

pkg_check_modules(isal REQUIRED IMPORTED_TARGET libisal)
find_library(MATIO_LIBRARY matio REQUIRED)  # Its pkg-config flags would bring in the serial HDF5.
pkg_check_modules(exif REQUIRED IMPORTED_TARGET libexif)
find_package(JPEG REQUIRED)
find_package(PNG REQUIRED)
find_package(pugixml REQUIRED)

semcortex_module(io PUBLIC semcortex::brain semcortex::features semcortex::motion
                 PRIVATE semcortex::rsa semcortex_hdf5 PkgConfig::isal PkgConfig::utf8proc ${MATIO_LIBRARY}
                         JPEG::JPEG PkgConfig::exif PNG::PNG pugixml::pugixml)
