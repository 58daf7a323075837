shapejit_add_layer(scan
  SOURCES scan.cpp settings.cpp smoother.cpp
  USES base series views block model read)
