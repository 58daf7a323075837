shapejit_add_layer(pooled
  SOURCES c_code.cpp centered_channel.cpp encoding.cpp features.cpp layout.cpp locate.cpp method.cpp panels.cpp pooled_block.cpp
          sampling.cpp windows.cpp
  USES base options kernels jit views block
  LIBRARIES shapejit_vectorized)
