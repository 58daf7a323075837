shapejit_add_layer(model
  SOURCES band_form.cpp blas.cpp blas_kernels.cpp blas_workspace.cpp classifier.cpp davidson.cpp
          dense.cpp ensemble.cpp exact_ridge.cpp feature_block.cpp fit_ridge.cpp fourier.cpp
          iterative_ridge.cpp learning.cpp memory_budget.cpp preconditioner.cpp probabilities.cpp
          products.cpp regressor.cpp ridge.cpp scaling.cpp scorer.cpp scratch_file.cpp stage.cpp
          stored_features.cpp subspace.cpp views.cpp
  USES base transform
  LIBRARIES Eigen3::Eigen shapejit_blas)

# At -O2, GCC vectorizes no loop whose length it does not know.
target_compile_options(shapejit_model PRIVATE -fopenmp-simd -ftree-vectorize
                       $<$<CXX_COMPILER_ID:GNU>:-fvect-cost-model=dynamic>)
# See blas_kernels.cpp and blas_workspace.cpp.
target_link_options(shapejit PRIVATE
  LINKER:--wrap=getenv,--wrap=blas_memory_alloc,--wrap=blas_memory_free)
