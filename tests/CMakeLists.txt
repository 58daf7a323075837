find_package(GTest REQUIRED)
include(GoogleTest)

# shapejit_add_test(NAME SOURCES files... [USES layers...] [LIBRARIES targets...])
#
# Builds NAME_test, which may include the headers of the layers that it lists and tests/support.
function(shapejit_add_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;USES;LIBRARIES")
  add_executable(${name}_test ${arg_SOURCES})
  target_include_directories(${name}_test PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  list(TRANSFORM arg_USES REPLACE "^.+$" "shapejit_\\0_headers")
  target_link_libraries(${name}_test PRIVATE
    shapejit ${arg_USES} ${arg_LIBRARIES} GTest::gmock GTest::gtest_main)
  # Unoptimized tests build twice as fast, and spend their time in the library anyway.
  target_compile_options(${name}_test PRIVATE -O0)
  # Tests never touch the user's own cache.
  gtest_discover_tests(${name}_test DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES
    PROPERTIES TIMEOUT 600 LABELS ${name}
               ENVIRONMENT SHAPEJIT_CACHE_DIR=${PROJECT_BINARY_DIR}/test-cache)
endfunction()

add_subdirectory(base)
add_subdirectory(kernels)
add_subdirectory(jit)
add_subdirectory(transform)
add_subdirectory(cache)
add_subdirectory(faults)
add_subdirectory(io)
add_subdirectory(model)
add_subdirectory(cli)
if(SHAPEJIT_BUILD_PYTHON)
  add_subdirectory(python)
endif()
