shapejit_add_layer(scan
  SOURCES scan.cpp smoother.cpp
  USES base series views block model read)
