cmake_minimum_required(VERSION 4.4)
project(semcortex VERSION 0.3.0 LANGUAGES C CXX)  # FindHDF5 needs C.

set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)  # There are none, and scanning would turn off the unity build.
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

option(SEMCORTEX_TESTS "Build the tests" ON)
option(SEMCORTEX_WERROR "Treat warnings in the source as errors" OFF)
option(CMAKE_UNITY_BUILD "Compile each module as one unit, so that Eigen is parsed once" ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)

add_link_options(LINKER:--as-needed)  # Each library that is loaded slows every start.

add_subdirectory(src)
add_subdirectory(mpi_jobs)
include(cmake/install.cmake)
if(SEMCORTEX_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
