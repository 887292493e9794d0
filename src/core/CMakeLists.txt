find_package(Eigen3 REQUIRED NO_MODULE)
find_package(fmt REQUIRED)
semcortex_module(core PUBLIC Eigen3::Eigen fmt::fmt PRIVATE PkgConfig::xxhash)

include(CheckSymbolExists)
set(CMAKE_REQUIRED_LIBRARIES PkgConfig::xxhash)
check_symbol_exists(XXH3_64bits_withSeed_dispatch xxh_x86dispatch.h XXHASH_DISPATCHES)
target_compile_definitions(semcortex_core PRIVATE $<$<BOOL:${XXHASH_DISPATCHES}>:XXHASH_DISPATCHES>)
