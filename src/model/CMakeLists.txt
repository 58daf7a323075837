shapejit_add_layer(model
  SOURCES any_model.cpp channel_importance.cpp costs.cpp decisions.cpp distributed.cpp
          explanations.cpp feature_sample.cpp fit.cpp fit_service.cpp fit_stack.cpp
          held_out_scores.cpp learning.cpp predict.cpp probabilities.cpp remainder.cpp
          rounded_weights.cpp saliency.cpp scorer.cpp shapelets.cpp stack_corrections.cpp
          stacking.cpp typicality.cpp update.cpp
  USES base options series ridge sketch forest views block registry
  LIBRARIES shapejit_vectorized)
