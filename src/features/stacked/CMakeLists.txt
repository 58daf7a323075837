shapejit_add_layer(stacked
  SOURCES method.cpp
  USES base options views block pooled quantiles convolutions)
