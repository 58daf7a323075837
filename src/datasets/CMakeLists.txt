shapejit_add_layer(datasets
  SOURCES arff_parser.cpp cbf.cpp cells.cpp columns.cpp dataset.cpp dataset_reader.cpp
          encoding.cpp input_file.cpp label_evidence.cpp line_reader.cpp numbers.cpp places.cpp
          row.cpp row_parser.cpp table_columns.cpp table_header.cpp table_parser.cpp
          table_sample.cpp ts_parser.cpp
  USES base)
