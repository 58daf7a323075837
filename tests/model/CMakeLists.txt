shapejit_add_test(model
  SOURCES classifier_test.cpp ensemble_test.cpp exact_ridge_test.cpp iterative_ridge_test.cpp
          linear_algebra_test.cpp locks_test.cpp memory_test.cpp model_file_test.cpp regressor_test.cpp
  USES model)
target_compile_definitions(model_test PRIVATE SAVED_MODELS="${CMAKE_CURRENT_SOURCE_DIR}/saved")
