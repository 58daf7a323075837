shapejit_add_layer(transform
  SOURCES block.cpp checks.cpp evidence.cpp features.cpp kernel_set.cpp lengths.cpp matcher.cpp percentiles.cpp
          plan.cpp rdst_block.cpp repeats.cpp sampling.cpp screen_plan.cpp shapes.cpp starts.cpp
          thresholds.cpp transform.cpp warmup.cpp
  USES base kernels jit
  LIBRARIES shapejit_vectorized)
