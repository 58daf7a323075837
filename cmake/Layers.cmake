# shapejit_add_layer(NAME SOURCES files... [USES layers...] [LIBRARIES targets...])
#
# Makes the current folder a layer of the library. Its headers are included as "NAME/file.hpp", and
# only by targets that list the layer under USES: each layer has an include folder of its own, which
# holds nothing but a link to its sources. LIBRARIES stay private to the layer.
function(shapejit_add_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;USES;LIBRARIES")
  set(include_root ${PROJECT_BINARY_DIR}/layers/${name})
  file(MAKE_DIRECTORY ${include_root})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${include_root}/${name} SYMBOLIC)

  add_library(shapejit_${name}_headers INTERFACE)
  target_include_directories(shapejit_${name}_headers
                             INTERFACE ${include_root} ${PROJECT_SOURCE_DIR}/include)
  target_link_libraries(shapejit_${name}_headers INTERFACE fmt::fmt)
  foreach(layer IN LISTS arg_USES)
    target_link_libraries(shapejit_${name}_headers INTERFACE shapejit_${layer}_headers)
  endforeach()

  add_library(shapejit_${name} OBJECT ${arg_SOURCES})
  target_link_libraries(shapejit_${name} PRIVATE shapejit_${name}_headers ${arg_LIBRARIES})
  target_sources(shapejit PRIVATE $<TARGET_OBJECTS:shapejit_${name}>)
  target_link_libraries(shapejit PRIVATE fmt::fmt ${arg_LIBRARIES})
endfunction()
