find_package(Boost REQUIRED CONFIG)
pkg_check_modules(hwy_sort REQUIRED IMPORTED_TARGET libhwy-contrib)
semcortex_module(stats PUBLIC semcortex::numeric PRIVATE Boost::headers PkgConfig::hwy_sort)
