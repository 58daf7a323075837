shapejit_add_layer(model_file
  SOURCES encoding.cpp migrations.cpp model_file.cpp
  USES base options series views block registry model)
