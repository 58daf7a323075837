shapejit_add_layer(prune
  SOURCES prune.cpp selection.cpp variations.cpp
  USES base options linalg ridge views rdst model
  LIBRARIES shapejit_vectorized)
