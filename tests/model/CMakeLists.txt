shapejit_add_test(model
  SOURCES classifier_test.cpp costs_test.cpp ensemble_test.cpp forest_test.cpp locks_test.cpp
          memory_test.cpp regressor_test.cpp rounded_weights_test.cpp schema_test.cpp
          stacked_test.cpp toy_block_test.cpp typicality_test.cpp update_test.cpp
  USES options series ridge sketch forest views block registry model
  LIBRARIES ${CMAKE_DL_LIBS})
