shapejit_add_layer(series
  SOURCES conformed.cpp values.cpp
          folds.cpp
          resampler.cpp windower.cpp
  USES base
  LIBRARIES shapejit_vectorized)
