shapejit_add_test(ridge
  SOURCES exact_ridge_test.cpp held_out_test.cpp iterative_ridge_test.cpp rounded_ridge_test.cpp
          sketch_test.cpp streamed_ridge_test.cpp
  USES series linalg ridge sketch model)
