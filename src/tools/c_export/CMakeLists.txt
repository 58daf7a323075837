shapejit_add_layer(c_export
  SOURCES c_export.cpp
  USES base series views block model)
