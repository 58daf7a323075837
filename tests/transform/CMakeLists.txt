shapejit_add_test(transform
  SOURCES exactness_test.cpp percentiles_test.cpp sampling_test.cpp transform_test.cpp
  USES transform)
# The reference is slow without optimization.
target_compile_options(transform_test PRIVATE -O1)
