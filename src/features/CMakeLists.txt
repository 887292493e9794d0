find_path(SPECTRA_INCLUDE_DIR Spectra/SymEigsSolver.h REQUIRED)
semcortex_module(features PUBLIC semcortex::stats)
target_include_directories(semcortex_features SYSTEM PRIVATE ${SPECTRA_INCLUDE_DIR})
