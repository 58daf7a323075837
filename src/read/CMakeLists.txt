shapejit_add_layer(read
  SOURCES arff.cpp arrays.cpp cbf.cpp cells.cpp cutter.cpp dataset.cpp dialect.cpp doubts.cpp
          encoding.cpp facts.cpp folder.cpp formats.cpp header.cpp input.cpp lines.cpp names.cpp
          numbers.cpp options.cpp reader.cpp recording.cpp rows.cpp series_roles.cpp step_roles.cpp
          steps.cpp table.cpp text_table.cpp times.cpp ts.cpp
  USES base series
  LIBRARIES shapejit_formats)
