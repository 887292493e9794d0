find_package(PkgConfig REQUIRED)

function(semcortex_compile_source target)
  # GCC 12 warns falsely of overlap in "text" + std::string (its bug 105329).
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wpedantic -Wshadow -fno-math-errno
                                           $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict>
                                           $<$<BOOL:${SEMCORTEX_WERROR}>:-Werror>)
endfunction()

# Makes semcortex::NAME from the sources of the calling folder.
function(semcortex_module name)
  cmake_parse_arguments(PARSE_ARGV 1 links "" "" "PUBLIC;PRIVATE")
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_library(semcortex_${name} STATIC ${sources})
  add_library(semcortex::${name} ALIAS semcortex_${name})
  target_include_directories(semcortex_${name} PUBLIC ${PROJECT_SOURCE_DIR}/include
                                               PRIVATE ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(semcortex_${name} PUBLIC ${links_PUBLIC} PRIVATE ${links_PRIVATE})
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

pkg_check_modules(hwy REQUIRED IMPORTED_TARGET GLOBAL libhwy)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET GLOBAL libxxhash)
pkg_check_modules(utf8proc REQUIRED IMPORTED_TARGET GLOBAL libutf8proc)

file(GLOB modules CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(module IN LISTS modules)
  get_filename_component(folder ${module} DIRECTORY)
  add_subdirectory(${folder})
endforeach()
