shapejit_add_test(linalg SOURCES linear_algebra_test.cpp USES linalg)
