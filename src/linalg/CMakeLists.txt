# The inner loops of the products are compiled once for each instruction set, and alone may fuse.
set(loops loops_baseline.cpp)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64")
  list(APPEND loops loops_avx2.cpp loops_avx512.cpp loops_vnni.cpp)
  set_source_files_properties(loops_avx2.cpp PROPERTIES COMPILE_FLAGS "-march=x86-64-v3")
  set_source_files_properties(loops_avx512.cpp PROPERTIES COMPILE_FLAGS "-march=x86-64-v4")
  set_source_files_properties(loops_vnni.cpp PROPERTIES
    COMPILE_FLAGS "-march=x86-64-v4 -mavx512vnni")
endif()
set_source_files_properties(${loops} PROPERTIES
  SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS "-ffp-contract=fast;-O2")

shapejit_add_layer(linalg
  SOURCES band_form.cpp factorizations.cpp integer_gram.cpp levels.cpp multiply.cpp
          products.cpp rounded_rows.cpp ${loops}
  USES base kernels
  LIBRARIES shapejit_vectorized
  HEADER_LIBRARIES Eigen3::Eigen)
