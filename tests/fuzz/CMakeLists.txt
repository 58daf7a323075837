# A project of its own, because the whole library must be compiled for libFuzzer: see ./run.
cmake_minimum_required(VERSION 3.22)
project(shapejit_fuzzers LANGUAGES C CXX)

set(CMAKE_BUILD_TYPE Fuzzing)
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_UNITY_BUILD ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)
add_compile_options(-O1 -gline-tables-only -D_GLIBCXX_ASSERTIONS
                    -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all)
add_subdirectory(../.. shapejit EXCLUDE_FROM_ALL)

file(GLOB layers ${shapejit_BINARY_DIR}/layers/*)
foreach(name model readers)
  add_executable(${name}_fuzzer ${name}_fuzzer.cpp)
  target_include_directories(${name}_fuzzer PRIVATE ${layers} ${shapejit_SOURCE_DIR}/include)
  target_link_libraries(${name}_fuzzer PRIVATE shapejit_layers shapejit_linalg_headers)
  # Clang omits the constructors that only target_clones functions call. No fuzzer reaches those.
  target_link_options(${name}_fuzzer PRIVATE -fsanitize=fuzzer,address,undefined
                      LINKER:--unresolved-symbols=ignore-all,-z,lazy -no-pie)
endforeach()
