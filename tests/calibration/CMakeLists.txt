# Runs the modules' tests on thousands of null data sets, without starting a job for each.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(calibrate ${sources})
target_link_libraries(calibrate PRIVATE semcortex::rsa semcortex::decoding semcortex::semantic)
semcortex_compile_source(calibrate)
target_compile_options(calibrate PRIVATE -O1 -Wno-maybe-uninitialized)
set_target_properties(calibrate PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
