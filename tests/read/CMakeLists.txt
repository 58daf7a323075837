shapejit_add_test(read
  SOURCES arff_parser_test.cpp cbf_test.cpp clocks_test.cpp dataset_reader_test.cpp doubts_test.cpp
          formats_test.cpp layouts_test.cpp recordings_test.cpp round_trip_test.cpp
          static_columns_test.cpp table_parser_test.cpp ts_parser_test.cpp
  LIBRARIES shapejit_formats)
