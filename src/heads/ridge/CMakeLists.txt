shapejit_add_layer(ridge
  SOURCES alpha_search.cpp davidson.cpp dual_ridge.cpp exact_ridge.cpp feature_block.cpp
          fit_ridge.cpp iterative_ridge.cpp preconditioner.cpp remote_features.cpp
          resident_features.cpp rounded_ridge.cpp scaling.cpp scratch_file.cpp stored_features.cpp
          streamed_ridge.cpp subspace.cpp training_rows.cpp trials.cpp wild_targets.cpp
  USES base linalg
  LIBRARIES shapejit_vectorized)
