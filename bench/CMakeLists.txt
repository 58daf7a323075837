find_package(benchmark REQUIRED)

add_executable(kernels_benchmark kernels_benchmark.cpp)
shapejit_use_layers(kernels_benchmark base series kernels views block rdst model)
target_include_directories(kernels_benchmark PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(kernels_benchmark PRIVATE shapejit_layers shapejit_vectorized benchmark::benchmark)

add_executable(readers_benchmark readers_benchmark.cpp)
target_include_directories(readers_benchmark PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(readers_benchmark PRIVATE shapejit fmt::fmt benchmark::benchmark)
