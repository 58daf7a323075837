shapejit_add_layer(model_file
  SOURCES model_chunks.cpp model_encoding.cpp model_file.cpp pooled_encoding.cpp
  USES base options views rdst pooled model)
