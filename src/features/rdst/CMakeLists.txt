shapejit_add_layer(rdst
  SOURCES block.cpp checks.cpp envelopes.cpp evidence.cpp features.cpp kernel_set.cpp lengths.cpp matcher.cpp percentiles.cpp
          plan.cpp profiles.cpp rdst_block.cpp repeats.cpp rough_series.cpp sampling.cpp screen_plan.cpp shapes.cpp starts.cpp
          thresholds.cpp transform.cpp warmup.cpp
  USES base kernels jit
  LIBRARIES shapejit_vectorized)
