shapejit_add_layer(linalg
  SOURCES band_form.cpp blas.cpp blas_kernels.cpp blas_workspace.cpp products.cpp
  USES base
  LIBRARIES shapejit_blas shapejit_vectorized
  HEADER_LIBRARIES Eigen3::Eigen)

# See blas_kernels.cpp and blas_workspace.cpp.
target_link_options(shapejit_layers INTERFACE
  LINKER:--wrap=getenv,--wrap=blas_memory_alloc,--wrap=blas_memory_free)
