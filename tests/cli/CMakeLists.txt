shapejit_add_test(cli
  SOURCES command_line_test.cpp evaluate_test.cpp experiment_test.cpp output_test.cpp
          predict_test.cpp scan_test.cpp service_test.cpp small_models_test.cpp)
add_dependencies(cli_test shapejit_program)
target_compile_definitions(cli_test PRIVATE
  SHAPEJIT_PROGRAM_FOLDER="$<TARGET_FILE_DIR:shapejit_program>"
  GUIDE="${PROJECT_SOURCE_DIR}/docs/recordings.md"
  SERVICE_PAGE="${PROJECT_SOURCE_DIR}/docs/service.md"
  SAVED_MODELS="${PROJECT_SOURCE_DIR}/tests/model_file/saved"
  SAVED_RESULTS="${CMAKE_CURRENT_SOURCE_DIR}/saved")
