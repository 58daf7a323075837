shapejit_add_layer(options
  SOURCES options.cpp
  USES base
  HEADER_LIBRARIES nlohmann_json::nlohmann_json)
