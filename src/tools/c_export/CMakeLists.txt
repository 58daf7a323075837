shapejit_add_layer(c_export
  SOURCES c_export.cpp scoring.cpp spelling.cpp stream.cpp
  USES base series views block model read scan)
