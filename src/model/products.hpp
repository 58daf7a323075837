#pragma once

#include <cstddef>
#include <cstdint>

#include "model/blas.hpp"
#include "model/stage.hpp"

// Large products, in tiles that are shared out between threads. The tiles depend on the sizes
// alone, so the results do not depend on the number of threads.
namespace shapejit::model {

/// result = scale · a · b + keep · result
void tiled_multiply(const Stage& stage, Factor<double> a, Factor<double> b, Dense<double> result,
                    double scale = 1, double keep = 0);
void tiled_multiply(const Stage& stage, Factor<float> a, Factor<float> b, Dense<float> result,
                    float scale = 1, float keep = 0);

/// a · aᵀ. Only the upper triangle is defined.
DenseBuffer<double> gram_matrix(const Stage& stage, Factor<double> a);
DenseBuffer<double> gram_matrix(const Stage& stage, Factor<float> a);

/// The most memory that gram_matrix takes for a result with this edge, the result included.
std::uint64_t gram_matrix_bytes(std::size_t edge);

}  // namespace shapejit::model
