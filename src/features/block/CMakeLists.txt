shapejit_add_layer(block
  SOURCES c_code.cpp channel_scale.cpp evidence.cpp feature_set.cpp shapelet_block.cpp
  USES base series views
  LIBRARIES shapejit_vectorized)
