shapejit_add_layer(io
  SOURCES
    dataset.cpp
  USES base)
