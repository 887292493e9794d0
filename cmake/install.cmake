# The program finds share/semcortex from its own place, so the installed tree can be moved.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set_target_properties(semcortex PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)  # Libraries of modules or conda.
install(TARGETS semcortex DESTINATION bin)
install(DIRECTORY mpi_jobs/presets slurm DESTINATION share/semcortex USE_SOURCE_PERMISSIONS)
install(DIRECTORY ${PROJECT_BINARY_DIR}/share/semcortex/wordnet DESTINATION share/semcortex OPTIONAL)
install(FILES cmake/completion.bash DESTINATION share/bash-completion/completions RENAME semcortex)
install(DIRECTORY results/benchmarks DESTINATION share/doc/semcortex/results)
install(DIRECTORY docs DESTINATION share/doc/semcortex)
install(FILES README.md CHANGELOG.md DESTINATION share/doc/semcortex)

# The core library is the basics and the science, which need neither MPI nor HDF5.
foreach(module core numeric stats brain rsa decoding encoding semantic features vision motion simulation)
  set_target_properties(semcortex_${module} PROPERTIES EXPORT_NAME ${module})
  install(TARGETS semcortex_${module} EXPORT semcortex INCLUDES DESTINATION include)
  install(DIRECTORY include/semcortex/${module} DESTINATION include/semcortex)
endforeach()
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/semcortex)
install(EXPORT semcortex NAMESPACE semcortex:: FILE semcortex-targets.cmake DESTINATION ${package_folder})
write_basic_package_version_file(semcortex-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES cmake/semcortex-config.cmake ${PROJECT_BINARY_DIR}/semcortex-config-version.cmake
        DESTINATION ${package_folder})

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "semcortex")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Finds out how meaning is represented in fMRI data")
set(CPACK_PACKAGE_DESCRIPTION "Similarity analysis, decoding and voxelwise models, alone or through MPI.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "openmpi-bin, wordnet-base")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "ffmpeg")
include(CPack)
