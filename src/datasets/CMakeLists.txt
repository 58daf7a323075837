shapejit_add_layer(datasets
  SOURCES arff_parser.cpp cbf.cpp cells.cpp columns.cpp dataset.cpp dataset_reader.cpp
          doubts.cpp encoding.cpp input_file.cpp label_evidence.cpp line_reader.cpp
          long_table.cpp npy.cpp numbers.cpp places.cpp read_options.cpp recordings.cpp row.cpp
          row_parser.cpp sorted_steps.cpp table_columns.cpp table_header.cpp table_parser.cpp
          table_sample.cpp times.cpp ts_parser.cpp window_stream.cpp
  USES base series
  LIBRARIES Iconv::Iconv)
