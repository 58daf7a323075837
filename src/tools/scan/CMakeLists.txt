shapejit_add_layer(scan
  SOURCES remembered.cpp scan.cpp smoother.cpp
  USES base options views rdst model model_file series datasets)
