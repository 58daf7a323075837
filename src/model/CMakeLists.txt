shapejit_add_layer(model
  SOURCES distributed.cpp explanations.cpp feature_set.cpp fit.cpp fronts.cpp learning.cpp
          methods.cpp metrics.cpp pipeline.cpp probabilities.cpp saliency.cpp scorer.cpp
          typicality.cpp
  USES base options ridge views rdst pooled
  LIBRARIES shapejit_vectorized)
