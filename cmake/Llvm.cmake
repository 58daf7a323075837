# The target shapejit_llvm: LLVM 19 or later, linked statically. -DLLVM_DIR picks one.
if(NOT LLVM_DIR)
  foreach(version RANGE 19 30)
    if(EXISTS /usr/lib/llvm-${version}/lib/cmake/llvm/LLVMConfig.cmake)
      set(LLVM_DIR /usr/lib/llvm-${version}/lib/cmake/llvm CACHE PATH "LLVM's CMake package" FORCE)
      break()
    endif()
  endforeach()
endif()
find_package(LLVM CONFIG QUIET)
if(NOT LLVM_FOUND OR LLVM_VERSION_MAJOR LESS 19)
  message(FATAL_ERROR
    "shapejit needs the development files of LLVM 19 or later. On Debian or Ubuntu, run "
    "scripts/setup, or: apt-get install llvm-19-dev libzstd-dev zlib1g-dev. "
    "Elsewhere, set LLVM_DIR to the folder that holds LLVMConfig.cmake.")
endif()

# The library generates code for its own architecture only. The tests also read the assembly that
# the other one would get, so they link both.
function(shapejit_add_llvm_target name)
  llvm_map_components_to_libnames(libraries ${ARGN})
  add_library(${name} INTERFACE)
  target_include_directories(${name} SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS})
  target_link_libraries(${name} INTERFACE ${libraries})
endfunction()
shapejit_add_llvm_target(shapejit_llvm orcjit nativecodegen)
