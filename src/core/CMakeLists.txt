find_package(Eigen3 REQUIRED NO_MODULE)
find_package(fmt REQUIRED)
semcortex_module(core PUBLIC Eigen3::Eigen fmt::fmt PRIVATE PkgConfig::xxhash)
