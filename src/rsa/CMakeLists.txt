pkg_check_modules(hwy_sort REQUIRED IMPORTED_TARGET libhwy-contrib)
semcortex_module(rsa PUBLIC semcortex::stats semcortex::brain PRIVATE PkgConfig::hwy_sort)
