shapejit_add_layer(views
  SOURCES fourier.cpp views.cpp
  USES base
  LIBRARIES Eigen3::Eigen shapejit_vectorized)
