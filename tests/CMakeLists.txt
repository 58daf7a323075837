find_package(GTest REQUIRED)
include(GoogleTest)

# The layers with every symbol exported, so that the tests need not each link LLVM.
add_library(shapejit_for_tests SHARED)
target_link_libraries(shapejit_for_tests PRIVATE shapejit_layers)
target_link_options(shapejit_for_tests PRIVATE LINKER:--exclude-libs,ALL)
set_target_properties(shapejit_for_tests PROPERTIES LINKER_LANGUAGE CXX)

# shapejit_add_test(NAME SOURCES files... [USES layers...] [LIBRARIES targets...])
#
# Builds NAME_test, which may include the headers of the layers that it lists and tests/support.
function(shapejit_add_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;USES;LIBRARIES")
  add_executable(${name}_test ${arg_SOURCES})
  target_include_directories(${name}_test PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  shapejit_use_layers(${name}_test base ${arg_USES})
  target_link_libraries(${name}_test PRIVATE
    shapejit_for_tests ${arg_LIBRARIES} GTest::gmock GTest::gtest_main)
  # Unoptimized tests build twice as fast, and spend their time in the library anyway.
  target_compile_options(${name}_test PRIVATE -O0)
  # Tests never touch the user's own cache.
  gtest_discover_tests(${name}_test DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES
    PROPERTIES TIMEOUT 600 LABELS ${name}
               ENVIRONMENT SHAPEJIT_CACHE_DIR=${PROJECT_BINARY_DIR}/test-cache)
endfunction()

foreach(folder api base kernels cache faults jit linalg series ridge transform model read
               model_file experiment cli)
  add_subdirectory(${folder})
endforeach()
if(SHAPEJIT_BUILD_PYTHON)
  add_subdirectory(python)
endif()
