shapejit_add_test(cli
  SOURCES command_line_test.cpp evaluate_test.cpp experiment_test.cpp output_test.cpp
          predict_test.cpp
  LIBRARIES fmt::fmt)
add_dependencies(cli_test shapejit_cli)
target_compile_definitions(cli_test PRIVATE
  SHAPEJIT_PROGRAM_FOLDER="$<TARGET_FILE_DIR:shapejit_cli>")
