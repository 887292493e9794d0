file(GLOB sources CONFIGURE_DEPENDS *.cpp)
get_property(modules GLOBAL PROPERTY SEMCORTEX_MODULES)
add_executable(semcortex ${sources})
target_link_libraries(semcortex PRIVATE ${modules})
semcortex_compile_source(semcortex)
# Wiring has no hot loop, and is the longest part of the build.
target_compile_options(semcortex PRIVATE $<$<CONFIG:Release>:-O1 -Wno-maybe-uninitialized>)
set_target_properties(semcortex PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}
                                           UNITY_BUILD_BATCH_SIZE 10)

file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/semcortex)
file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/presets ${PROJECT_BINARY_DIR}/share/semcortex/presets SYMBOLIC)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/slurm ${PROJECT_BINARY_DIR}/share/semcortex/slurm SYMBOLIC)
