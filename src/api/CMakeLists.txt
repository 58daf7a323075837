shapejit_add_layer(api
  SOURCES any_model.cpp pooled.cpp
  USES base options views transform model prune c_export model_file scan)
