shapejit_add_test(readers
  SOURCES arff_parser_test.cpp cbf_test.cpp dataset_reader_test.cpp table_parser_test.cpp
          ts_parser_test.cpp
  USES base)
shapejit_add_test(results SOURCES results_test.cpp USES io)
