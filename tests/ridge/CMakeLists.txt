shapejit_add_test(ridge SOURCES exact_ridge_test.cpp iterative_ridge_test.cpp rounded_ridge_test.cpp
  USES linalg ridge model)
