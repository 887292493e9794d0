find_package(PkgConfig REQUIRED)

function(semcortex_compile_source target)
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wpedantic -Wshadow -fno-math-errno)
  set_target_properties(${target} PROPERTIES COMPILE_WARNING_AS_ERROR ${SEMCORTEX_WERROR})
endfunction()

# Makes semcortex::NAME from the sources of the calling folder.
function(semcortex_module name)
  cmake_parse_arguments(PARSE_ARGV 1 links "" "" "PUBLIC;PRIVATE")
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_library(semcortex_${name} STATIC ${sources})
  add_library(semcortex::${name} ALIAS semcortex_${name})
  target_include_directories(semcortex_${name} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                               PRIVATE ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(semcortex_${name} PUBLIC ${links_PUBLIC} PRIVATE ${links_PRIVATE})
  target_compile_features(semcortex_${name} INTERFACE cxx_std_23)
  semcortex_compile_source(semcortex_${name})
  set_property(GLOBAL APPEND PROPERTY SEMCORTEX_MODULES semcortex::${name})

  # Highway includes a kernel file once per instruction set, so it must be a unit of its own.
  # Kernels say where they fuse a multiply and an add; the compiler may not add its own.
  file(GLOB kernels *_kernel.cpp)
  if(kernels)
    set_source_files_properties(${kernels} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON
                                                      COMPILE_OPTIONS -ffp-contract=off)
    target_link_libraries(semcortex_${name} PRIVATE PkgConfig::hwy)
  endif()
endfunction()

# ./quickstart takes a cluster's modules to suffice if they configure, so what is too old must fail here.
function(semcortex_require name version least)
  if(version VERSION_LESS least)
    message(FATAL_ERROR "semcortex needs ${name} ${least} or newer, not ${version}.")
  endif()
endfunction()

if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  semcortex_require(GCC ${CMAKE_CXX_COMPILER_VERSION} 16)
endif()
find_package(Eigen3 REQUIRED NO_MODULE)
semcortex_require(Eigen ${Eigen3_VERSION} 3.4)
find_package(fmt REQUIRED)
semcortex_require(fmt ${fmt_VERSION} 9)

# These libraries are found by name alone, and each module of a cluster has its own include folder.
foreach(header dnnl.h lapacke.h arpack/arpack.h matio.h)
  string(MAKE_C_IDENTIFIER FOLDER_OF_${header} folder)
  find_path(${folder} ${header} REQUIRED)
  include_directories(SYSTEM ${${folder}})
endforeach()

pkg_check_modules(hwy REQUIRED IMPORTED_TARGET GLOBAL libhwy>=1.0.3)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET GLOBAL libxxhash)
pkg_check_modules(utf8proc REQUIRED IMPORTED_TARGET GLOBAL libutf8proc)

file(GLOB modules CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(module IN LISTS modules)
  get_filename_component(folder ${module} DIRECTORY)
  add_subdirectory(${folder})
endforeach()
