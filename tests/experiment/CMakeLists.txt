shapejit_add_test(experiment SOURCES results_test.cpp USES experiment)
