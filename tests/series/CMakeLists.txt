shapejit_add_test(series SOURCES folds_test.cpp resampler_test.cpp taming_test.cpp twins_test.cpp
  windower_test.cpp USES series)
