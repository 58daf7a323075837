shapejit_add_layer(jit
  SOURCES engine.cpp kernel_store.cpp linker.cpp warmup.cpp
  USES base kernels cache
  LIBRARIES shapejit_llvm)
target_compile_definitions(shapejit_jit PRIVATE SHAPEJIT_VERSION="${PROJECT_VERSION}")
