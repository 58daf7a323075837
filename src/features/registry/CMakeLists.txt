shapejit_add_layer(registry
  SOURCES registry.cpp
  USES base options views block rdst pooled quantiles convolutions stacked)
