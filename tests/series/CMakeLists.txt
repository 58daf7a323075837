shapejit_add_test(series SOURCES resampler_test.cpp windower_test.cpp USES series)
