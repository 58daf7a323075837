shapejit_add_layer(api
  SOURCES fronts.cpp
  USES base series views block rdst model)
