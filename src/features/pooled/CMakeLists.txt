shapejit_add_layer(pooled
  SOURCES features.cpp locate.cpp panels.cpp pooled_block.cpp sampling.cpp windows.cpp
  USES base kernels jit rdst
  LIBRARIES shapejit_vectorized)
