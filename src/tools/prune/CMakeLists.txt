shapejit_add_layer(prune
  SOURCES prune.cpp selection.cpp variations.cpp
  USES base series linalg ridge views block model
  LIBRARIES shapejit_vectorized)
