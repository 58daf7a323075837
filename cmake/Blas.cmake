# The target shapejit_blas. A static, single-threaded OpenBLAS is preferred: it starts no threads when
# the library is loaded, it is safe across fork, and shapejit's own threads share out the work.
find_library(SHAPEJIT_OPENBLAS NAMES libopenblas.a NO_DEFAULT_PATH
             PATHS /usr/lib/${CMAKE_LIBRARY_ARCHITECTURE}/openblas-serial)
add_library(shapejit_blas INTERFACE)
if(SHAPEJIT_OPENBLAS)
  target_link_libraries(shapejit_blas INTERFACE ${SHAPEJIT_OPENBLAS} -l:libgfortran.so.5 m)
else()
  find_package(LAPACK REQUIRED)
  target_link_libraries(shapejit_blas INTERFACE LAPACK::LAPACK)
endif()
