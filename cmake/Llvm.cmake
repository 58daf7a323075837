# The target shapejit_llvm: LLVM 19 or later, linked statically. -DLLVM_DIR picks one.
if(NOT LLVM_DIR AND EXISTS "$ENV{CONDA_PREFIX}/lib/cmake/llvm/LLVMConfig.cmake")
  set(LLVM_DIR $ENV{CONDA_PREFIX}/lib/cmake/llvm CACHE PATH "LLVM's CMake package" FORCE)
elseif(NOT LLVM_DIR)
  foreach(version RANGE 19 99)
    if(EXISTS /usr/lib/llvm-${version}/lib/cmake/llvm/LLVMConfig.cmake)
      set(LLVM_DIR /usr/lib/llvm-${version}/lib/cmake/llvm CACHE PATH "LLVM's CMake package" FORCE)
      break()
    endif()
  endforeach()
endif()
find_package(LLVM CONFIG QUIET)
if(NOT LLVM_FOUND OR LLVM_VERSION_MAJOR LESS 19)
  message(FATAL_ERROR
    "shapejit needs the development files of LLVM 19 or later. Run scripts/setup, use the "
    "environment of environment.yml, or set LLVM_DIR to the folder that holds LLVMConfig.cmake.")
endif()

llvm_map_components_to_libnames(llvm_libraries orcjit nativecodegen)
add_library(shapejit_llvm INTERFACE)
target_include_directories(shapejit_llvm SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS})
target_link_libraries(shapejit_llvm INTERFACE ${llvm_libraries})
