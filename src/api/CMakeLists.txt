shapejit_add_layer(api
  SOURCES any_model.cpp pooled.cpp
  USES base options views rdst model prune c_export model_file scan)
