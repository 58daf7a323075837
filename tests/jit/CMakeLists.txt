shapejit_add_test(jit SOURCES engine_test.cpp USES cache kernels)
