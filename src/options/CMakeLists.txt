shapejit_add_layer(options
  SOURCES table.cpp
  USES base
  HEADER_LIBRARIES nlohmann_json::nlohmann_json)
