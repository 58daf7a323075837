shapejit_add_test(model_file SOURCES model_file_test.cpp)
target_compile_definitions(model_file_test
  PRIVATE SAVED_MODELS="${CMAKE_CURRENT_SOURCE_DIR}/saved")
