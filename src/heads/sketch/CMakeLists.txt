shapejit_add_layer(sketch
  SOURCES block_system.cpp sketch.cpp
  USES base linalg ridge
  LIBRARIES shapejit_vectorized)
