#pragma once

#include "linalg/matrix.hpp"

// Each call runs on the calling thread alone, and any number of threads may call at once.
namespace shapejit::linalg {

/// result = scale · a · b + keep · result
void multiply(const Factor<double>& a, const Factor<double>& b, Out<double> result,
              double scale = 1, double keep = 0);
void multiply(const Factor<float>& a, const Factor<float>& b, Out<float> result, float scale = 1,
              float keep = 0);

/// The same, but what lies below the diagonal of the result is undefined.
void multiply_upper(const Factor<double>& a, const Factor<double>& b, Out<double> result,
                    double scale, double keep);
void multiply_upper(const Factor<float>& a, const Factor<float>& b, Out<float> result, float scale,
                    float keep);

/// result += a · b, and result += a · bᵀ, for an `a` of few rows.
void add_combinations(const In<float>& a, const In<std::int16_t>& b, Out<float> result);
void add_projections(const In<float>& a, const In<std::int16_t>& b, Out<float> result);

}  // namespace shapejit::linalg
