shapejit_add_test(datasets
  SOURCES arff_parser_test.cpp cbf_test.cpp dataset_reader_test.cpp doubts_test.cpp
          recordings_test.cpp table_parser_test.cpp ts_parser_test.cpp)
