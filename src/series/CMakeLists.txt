shapejit_add_layer(series
  SOURCES conformed.cpp evidence.cpp folds.cpp near_copies.cpp places.cpp ranges.cpp relations.cpp
          resampler.cpp shared_runs.cpp taming.cpp traces.cpp twins.cpp values.cpp windower.cpp
  USES base
  LIBRARIES shapejit_vectorized)
