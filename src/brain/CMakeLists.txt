pkg_check_modules(hwy_sort REQUIRED IMPORTED_TARGET libhwy-contrib)
semcortex_module(brain PUBLIC semcortex::core PRIVATE PkgConfig::hwy_sort)
