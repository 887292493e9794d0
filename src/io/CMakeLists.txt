set(HDF5_PREFER_PARALLEL ON)
find_package(HDF5 REQUIRED COMPONENTS C)
if(NOT HDF5_IS_PARALLEL)
  message(FATAL_ERROR "semcortex needs an HDF5 built for MPI; point HDF5_ROOT at one.")
endif()
set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI REQUIRED COMPONENTS CXX)
find_library(MATIO_LIBRARY matio REQUIRED)  # Its pkg-config flags would bring in the serial HDF5.
add_library(semcortex_hdf5 INTERFACE)
# Debian's shared HDF5 loads curl and thirty more libraries, and its matio a second HDF5, which slows every start.
find_library(HDF5_ARCHIVE libhdf5_openmpi.a)
find_library(MATIO_ARCHIVE libmatio.a)
if(HDF5_ARCHIVE AND MATIO_ARCHIVE AND HDF5_C_LIBRARIES MATCHES "/hdf5/openmpi/")
  target_link_libraries(semcortex_hdf5 INTERFACE ${MATIO_ARCHIVE} ${HDF5_ARCHIVE})
else()
  target_link_libraries(semcortex_hdf5 INTERFACE ${MATIO_LIBRARY})
endif()
target_link_libraries(semcortex_hdf5 INTERFACE HDF5::HDF5 MPI::MPI_CXX)

pkg_check_modules(isal REQUIRED IMPORTED_TARGET libisal)
pkg_check_modules(exif REQUIRED IMPORTED_TARGET libexif)
find_package(JPEG REQUIRED)
find_package(PNG REQUIRED)
find_package(pugixml REQUIRED)

semcortex_module(io PUBLIC semcortex::brain semcortex::features semcortex::motion
                 PRIVATE semcortex::rsa semcortex_hdf5 PkgConfig::isal PkgConfig::utf8proc JPEG::JPEG
                         PkgConfig::exif PNG::PNG pugixml::pugixml)
