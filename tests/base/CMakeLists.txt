shapejit_add_test(base
  SOURCES atomic_file_test.cpp parallel_test.cpp random_test.cpp resources_test.cpp text_test.cpp)
