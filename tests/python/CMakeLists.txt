find_package(Python REQUIRED COMPONENTS Interpreter)
add_test(NAME pytest COMMAND ${Python_EXECUTABLE} -m pytest -q -p no:cacheprovider
         WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
# The cost starts it first: where numba has not yet compiled aeon's RDST, it is the longest test.
set_tests_properties(pytest PROPERTIES
  TIMEOUT 1500 COST 1000 LABELS python ENVIRONMENT PYTHONPATH=${PROJECT_BINARY_DIR}/python)
