shapejit_add_layer(base
  SOURCES atomic_file.cpp buffer.cpp hash.cpp labels.cpp parallel.cpp report.cpp resources.cpp text.cpp
  LIBRARIES OpenMP::OpenMP_CXX Threads::Threads shapejit_xxhash)
