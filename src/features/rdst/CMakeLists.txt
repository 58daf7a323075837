shapejit_add_layer(rdst
  SOURCES c_code.cpp envelopes.cpp features.cpp kernel_set.cpp lengths.cpp matcher.cpp methods.cpp
          parts.cpp percentiles.cpp plan.cpp profiles.cpp rdst_block.cpp repeats.cpp
          rough_series.cpp sampling.cpp screen_plan.cpp shapes.cpp starts.cpp thresholds.cpp
  USES base options series kernels jit views block
  LIBRARIES shapejit_vectorized)
