# It uses no layer, and so sees only the public headers.
shapejit_add_layer(cli SHELL
  SOURCES cache.cpp command_line.cpp console.cpp csv.cpp evaluate.cpp experiment.cpp
          experiment_summary.cpp explain.cpp export.cpp fit.cpp flags.cpp generate.cpp info.cpp
          inspect.cpp output.cpp predict.cpp program.cpp scan.cpp streaming.cpp summary.cpp
          transform.cpp update.cpp warmup.cpp
  LIBRARIES CLI11::CLI11 nlohmann_json::nlohmann_json)
# The program spends its time in the layers below.
target_compile_options(shapejit_cli PRIVATE -O1)

add_executable(shapejit_program main.cpp $<TARGET_OBJECTS:shapejit_cli>)
shapejit_use_layers(shapejit_program cli)
target_link_libraries(shapejit_program PRIVATE shapejit_layers)
set_target_properties(shapejit_program PROPERTIES
  OUTPUT_NAME shapejit RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
