find_package(GTest REQUIRED)

# One program for each folder of unit/. Science modules link without MPI or HDF5.
file(GLOB folders LIST_DIRECTORIES true CONFIGURE_DEPENDS unit/*)
foreach(folder IN LISTS folders)
  get_filename_component(module ${folder} NAME)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  if(sources)
    add_executable(test_${module} ${sources})
    target_link_libraries(test_${module} PRIVATE semcortex::${module} GTest::gmock GTest::gtest_main)
    target_include_directories(test_${module} PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
    target_compile_options(test_${module} PRIVATE -O0)  # Compiling takes longer than running.
    add_test(NAME ${module} COMMAND test_${module} --gtest_brief=1)
  endif()
endforeach()

add_executable(toy_job mpi/toy_job.cpp)
target_link_libraries(toy_job PRIVATE semcortex::job)
target_compile_options(toy_job PRIVATE -O0)

find_package(MPI REQUIRED COMPONENTS CXX)
foreach(source mpi/pause.cpp slurm/hold.cpp)
  get_filename_component(preload ${source} NAME_WE)
  add_library(${preload} MODULE ${source})
  target_link_libraries(${preload} PRIVATE MPI::MPI_CXX)
  target_compile_definitions(${preload} PRIVATE OMPI_SKIP_MPICXX)
endforeach()

add_subdirectory(calibration)
