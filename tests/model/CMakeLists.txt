shapejit_add_test(model
  SOURCES classifier_test.cpp ensemble_test.cpp locks_test.cpp memory_test.cpp regressor_test.cpp
  USES options ridge views rdst model
  LIBRARIES ${CMAKE_DL_LIBS})
