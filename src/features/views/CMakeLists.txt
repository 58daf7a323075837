shapejit_add_layer(views
  SOURCES fourier.cpp spectra.cpp views.cpp
  USES base
  LIBRARIES Eigen3::Eigen shapejit_vectorized)
# The values are finite, so complex products need no check for NaN.
target_compile_options(shapejit_views PRIVATE $<$<CXX_COMPILER_ID:GNU>:-fcx-limited-range>)
