#pragma once

#include <cstddef>
#include <cstdint>

#include "base/stage.hpp"
#include "linalg/multiply.hpp"

// Large products, in tiles that are shared out between threads. The tiles depend on the sizes
// alone, so the results do not depend on the number of threads.
namespace shapejit::linalg {

/// result = scale · a · b + keep · result
void tiled_multiply(const Stage& stage, const Factor<double>& a, const Factor<double>& b,
                    Out<double> result, double scale = 1, double keep = 0);
void tiled_multiply(const Stage& stage, const Factor<float>& a, const Factor<float>& b,
                    Out<float> result, float scale = 1, float keep = 0);

/// a · aᵀ. Only the upper triangle is defined.
Mat<double> gram_matrix(const Stage& stage, const Factor<double>& a);
Mat<double> gram_matrix(const Stage& stage, const Factor<float>& a);

/// The most memory that gram_matrix takes for a result with this edge, the result included.
std::uint64_t gram_matrix_bytes(std::size_t edge);

}  // namespace shapejit::linalg
