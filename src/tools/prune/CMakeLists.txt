shapejit_add_layer(prune
  SOURCES budget.cpp candidates.cpp lessons.cpp prune.cpp selection.cpp steadying.cpp variations.cpp
  USES base series linalg ridge views block model
  LIBRARIES shapejit_vectorized)
