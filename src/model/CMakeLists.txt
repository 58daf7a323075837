shapejit_add_layer(model
  SOURCES any_model.cpp channel_importance.cpp distributed.cpp explanations.cpp fit.cpp learning.cpp predict.cpp
          probabilities.cpp rounded_weights.cpp saliency.cpp scorer.cpp shapelets.cpp typicality.cpp
  USES base options series ridge views block registry
  LIBRARIES shapejit_vectorized)
