shapejit_add_layer(io
  SOURCES
    arff_parser.cpp cbf.cpp cells.cpp columns.cpp dataset.cpp dataset_reader.cpp encoding.cpp
    input_file.cpp label_evidence.cpp line_reader.cpp numbers.cpp row.cpp row_parser.cpp
    table_columns.cpp table_header.cpp table_parser.cpp table_sample.cpp ts_parser.cpp
    model_chunks.cpp model_encoding.cpp model_file.cpp
    resample.cpp result_file.cpp
  USES base)
