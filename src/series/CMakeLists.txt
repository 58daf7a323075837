shapejit_add_layer(series
  SOURCES folds.cpp
          resampler.cpp
  USES base
  LIBRARIES shapejit_vectorized)
