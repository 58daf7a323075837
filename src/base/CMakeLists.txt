shapejit_add_layer(base
  SOURCES atomic_file.cpp buffer.cpp chunks.cpp
          diagnostic.cpp hash.cpp job.cpp labels.cpp memory_budget.cpp
          parallel.cpp report.cpp resources.cpp stage.cpp temporary_names.cpp text.cpp
  LIBRARIES OpenMP::OpenMP_CXX Threads::Threads shapejit_xxhash shapejit_utf8proc)
