shapejit_add_layer(kernels
  SOURCES compile.cpp emit_direct.cpp emit_estimate.cpp emit_pool.cpp emit_refine.cpp emit_sift.cpp
          emit_windows.cpp emitter.cpp few_estimator.cpp identity.cpp ir.cpp
          pool_reference.cpp signature.cpp target.cpp
  USES base
  LIBRARIES shapejit_llvm)

# Cache keys hold a hash of this folder, so that no change to an emitter can meet a stale kernel.
file(GLOB sources CONFIGURE_DEPENDS *.cpp *.hpp)
set(identity ${CMAKE_CURRENT_BINARY_DIR}/kernels_identity.hpp)
add_custom_command(OUTPUT ${identity}
  COMMAND ${CMAKE_COMMAND} "-DSOURCES=${sources}" -DOUTPUT=${identity}
          -P ${PROJECT_SOURCE_DIR}/cmake/WriteIdentity.cmake
  DEPENDS ${sources} ${PROJECT_SOURCE_DIR}/cmake/WriteIdentity.cmake
  VERBATIM)
target_sources(shapejit_kernels PRIVATE ${identity})
target_include_directories(shapejit_kernels PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
