cmake_minimum_required(VERSION 3.22)
# C is enabled because LLVM's package probes for its dependencies with the C compiler.
project(shapejit VERSION 0.4.0 LANGUAGES C CXX
        DESCRIPTION "Time series classification by shapelets, on JIT-compiled vector kernels")

option(SHAPEJIT_BUILD_TESTS "Build the tests" OFF)
option(SHAPEJIT_BUILD_BENCHMARKS "Build the benchmarks" OFF)
option(SHAPEJIT_BUILD_PYTHON "Build the Python module" OFF)
option(SHAPEJIT_SELF_CONTAINED "Link the C++ library and fmt into the Python module" OFF)
option(SHAPEJIT_WARNINGS_AS_ERRORS "Stop at the first compiler warning" OFF)
set(SHAPEJIT_SANITIZERS "" CACHE STRING "Sanitizers to build with, such as address,undefined")

list(APPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/cmake)
include(GNUInstallDirs)
include(CompilerSettings)
include(Dependencies)
include(Layers)

# The library exports its public API alone. LLVM is linked in and hidden, so that it can share a
# process with another copy.
add_library(shapejit SHARED)
add_library(shapejit::shapejit ALIAS shapejit)
target_include_directories(shapejit PUBLIC
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_compile_features(shapejit PUBLIC cxx_std_20)
target_link_libraries(shapejit PRIVATE shapejit_layers)
target_link_options(shapejit PRIVATE
  LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/exports.map
  LINKER:-Bsymbolic-functions)
set_target_properties(shapejit PROPERTIES
  LINKER_LANGUAGE CXX
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}
  LINK_DEPENDS ${PROJECT_SOURCE_DIR}/cmake/exports.map)

foreach(folder src/base src/options src/series kernels cache src/jit src/linalg src/heads/ridge
               src/heads/sketch src/heads/forest src/features/views src/features/block
               src/features/rdst src/features/pooled src/features/quantiles
               src/features/convolutions src/features/stacked
               src/features/registry src/model src/model_file src/api src/read src/tools/prune
               src/tools/c_export src/tools/scan src/tools/evaluate src/tools/experiment src/cli)
  add_subdirectory(${folder})
endforeach()

# A wheel has a layout of its own: see python_bindings.
if(NOT SKBUILD)
  include(Install)
endif()
if(SHAPEJIT_BUILD_PYTHON)
  add_subdirectory(python_bindings)
endif()
if(SHAPEJIT_BUILD_TESTS)
  enable_testing()
  add_subdirectory(examples/classify)
  add_subdirectory(tests)
endif()
if(SHAPEJIT_BUILD_BENCHMARKS)
  add_subdirectory(bench)
endif()
