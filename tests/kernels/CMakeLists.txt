shapejit_add_test(kernels SOURCES assembly_test.cpp reference_test.cpp target_test.cpp USES kernels)
target_compile_definitions(kernels_test PRIVATE LLC_PATH="${LLVM_TOOLS_BINARY_DIR}/llc")
