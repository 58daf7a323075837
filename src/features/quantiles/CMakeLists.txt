shapejit_add_layer(quantiles
  SOURCES intervals.cpp quantile_block.cpp
  USES base views block
  LIBRARIES shapejit_vectorized)
