shapejit_add_layer(transform
  SOURCES checks.cpp features.cpp kernel_set.cpp matcher.cpp options.cpp percentiles.cpp plan.cpp
          repeats.cpp sampling.cpp screen_plan.cpp shapes.cpp starts.cpp thresholds.cpp
          transform.cpp warmup.cpp
  USES base jit)
