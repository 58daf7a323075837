add_executable(shapejit_cli
  command.cpp command_line.cpp console.cpp csv.cpp fitting.cpp flags.cpp json.cpp main.cpp
  models.cpp output.cpp places.cpp streaming.cpp summary.cpp

  evaluate.cpp fit.cpp generate.cpp info.cpp inspect.cpp predict.cpp transform.cpp
  cache.cpp warmup.cpp
  experiment.cpp experiment_summary.cpp problem.cpp result_folder.cpp shard.cpp
)
set_target_properties(shapejit_cli PROPERTIES
  OUTPUT_NAME shapejit RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# As for a layer, its headers are included as "cli/file.hpp".
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/layers/cli)
file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${PROJECT_BINARY_DIR}/layers/cli/cli SYMBOLIC)
target_include_directories(shapejit_cli PRIVATE ${PROJECT_BINARY_DIR}/layers/cli)
target_link_libraries(shapejit_cli PRIVATE
  shapejit shapejit_io_headers CLI11::CLI11 nlohmann_json::nlohmann_json)

# Neither runs long enough to repay the optimizer's time.
set_source_files_properties(command_line.cpp json.cpp PROPERTIES COMPILE_OPTIONS -O0)
