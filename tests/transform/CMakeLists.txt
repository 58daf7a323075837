shapejit_add_test(transform
  SOURCES exactness_test.cpp guard_pages.cpp percentiles_test.cpp pooled_test.cpp sampling_test.cpp
          stack_blocks_test.cpp transform_test.cpp
  USES series kernels jit views block rdst pooled quantiles convolutions model)
# The reference is slow without optimization.
target_compile_options(transform_test PRIVATE -O1)

add_test(NAME GuardPages.AtTheStart
         COMMAND transform_test --gtest_filter=GuardPages.*:*RandomProblems*)
set_tests_properties(GuardPages.AtTheStart PROPERTIES LABELS transform
  ENVIRONMENT "SHAPEJIT_TEST_GUARD=start;SHAPEJIT_CACHE_DIR=${PROJECT_BINARY_DIR}/test-cache")
