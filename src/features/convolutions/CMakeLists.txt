shapejit_add_layer(convolutions
  SOURCES bank.cpp convolution_block.cpp sampling.cpp
  USES base views block
  LIBRARIES shapejit_vectorized)
