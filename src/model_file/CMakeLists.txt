shapejit_add_layer(model_file
  SOURCES model_chunks.cpp model_encoding.cpp model_file.cpp
  USES base options views transform model)
