# Every layer's code. The library, the program, the Python module and the tests are linked from it.
add_library(shapejit_layers INTERFACE)
target_link_options(shapejit_layers INTERFACE LINKER:--gc-sections)

# shapejit_use_layers(TARGET layers...)
#
# Lets TARGET include "LAYER/file.hpp" for these layers, and not for those that they use in turn.
function(shapejit_use_layers target)
  list(TRANSFORM ARGN REPLACE "^.+$" "shapejit_\\0_headers")
  target_link_libraries(${target} PRIVATE ${ARGN})
endfunction()

# shapejit_add_layer(NAME [SHELL] SOURCES files... [USES layers...] [LIBRARIES targets...]
#                    [HEADER_LIBRARIES targets...])
#
# Makes the current folder a layer. It gets an include folder of its own, which holds nothing but a
# link to its sources. LIBRARIES stay private to it, and HEADER_LIBRARIES show in its headers. A
# SHELL is no part of shapejit_layers.
function(shapejit_add_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "SHELL" "" "SOURCES;USES;LIBRARIES;HEADER_LIBRARIES")
  set(include_root ${PROJECT_BINARY_DIR}/layers/${name})
  file(MAKE_DIRECTORY ${include_root})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${include_root}/${name} SYMBOLIC)

  add_library(shapejit_${name}_headers INTERFACE)
  target_include_directories(shapejit_${name}_headers
                             INTERFACE ${include_root} ${PROJECT_SOURCE_DIR}/include)
  target_link_libraries(shapejit_${name}_headers INTERFACE shapejit_fmt ${arg_HEADER_LIBRARIES})

  add_library(shapejit_${name} OBJECT ${arg_SOURCES})
  shapejit_use_layers(shapejit_${name} ${name} ${arg_USES})
  target_link_libraries(shapejit_${name} PRIVATE ${arg_LIBRARIES})
  if(NOT arg_SHELL)
    target_sources(shapejit_layers INTERFACE $<TARGET_OBJECTS:shapejit_${name}>)
    list(TRANSFORM arg_LIBRARIES REPLACE "^.+$" "$<LINK_ONLY:\\0>")
    target_link_libraries(shapejit_layers INTERFACE shapejit_fmt ${arg_LIBRARIES})
  endif()
endfunction()

# For loops over features. At -O2, GCC vectorizes no loop whose length it does not know.
add_library(shapejit_vectorized INTERFACE)
target_compile_options(shapejit_vectorized INTERFACE -fopenmp-simd -ftree-vectorize -fno-trapping-math
                       $<$<CXX_COMPILER_ID:GNU>:-fvect-cost-model=dynamic>)
