shapejit_add_layer(forest
  SOURCES fit_forest.cpp folds.cpp forest.cpp splits.cpp table.cpp tree.cpp
  USES base
  LIBRARIES shapejit_vectorized)
