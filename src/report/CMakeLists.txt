semcortex_module(report PUBLIC semcortex::drawing semcortex::job
                 PRIVATE semcortex::mapping semcortex::voxelwise semcortex::semantic semcortex::inputs semcortex::stats
                         semcortex::rsa semcortex::vision)

# The scripts and styles become string literals, so that the program needs no files of its own to draw.
file(GLOB assets CONFIGURE_DEPENDS assets/*)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${assets})
set(literals "")
foreach(asset IN LISTS assets)
  get_filename_component(name ${asset} NAME)
  file(READ ${asset} text)
  string(APPEND literals "{\"${name}\", R\"asset(${text})asset\"},\n")
endforeach()
file(CONFIGURE OUTPUT assets.inc CONTENT "@literals@" @ONLY)
target_include_directories(semcortex_report PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
