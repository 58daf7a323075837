shapejit_add_layer(series
  SOURCES folds.cpp
          resampler.cpp windower.cpp
  USES base
  LIBRARIES shapejit_vectorized)
