shapejit_add_layer(evaluate
  SOURCES evaluation.cpp fitting.cpp metrics.cpp
  USES base)
