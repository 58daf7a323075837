shapejit_add_layer(model_file
  SOURCES encoding.cpp migrations.cpp model_file.cpp service_chunks.cpp
  USES base options series ridge sketch forest views block registry model)
