#pragma once

#include <cstdint>

#include "linalg/levels.hpp"

// Products of a few rows with a large matrix of levels, in 16-bit integers. The rows are rounded as
// finely as sums of 32 bits allow. Each call runs on the calling thread alone.
namespace shapejit::linalg {

/// The greatest magnitude in the large matrix.
inline constexpr int greatest_large_level = 1 << 14;

/// Each is a step of its own times whole numbers, which moves it by about a thousandth.
struct RoundedRows {
  /// Replaces `rows` by their rounded values.
  static RoundedRows of(Out<float> rows);

  /// result += these · largeᵀ
  void add_projections(const Levels& large, Out<float> result) const;

  PaddedRows<std::int16_t> levels;  ///< The padding is 0.
  Eigen::VectorXf steps;
};

/// Rows with a coefficient for each row of the large matrix. Each run of them has a step of its
/// own.
class RoundedCoefficients {
 public:
  /// Replaces `coefficients` by their rounded values: each moves by about 0.0001 of those around
  /// it.
  explicit RoundedCoefficients(Out<float> coefficients);

  /// result += these · large
  void add_combinations(const Levels& large, Out<float> result) const;

 private:
  Mat<std::int16_t> levels_;
  Mat<float> steps_;
};

}  // namespace shapejit::linalg
