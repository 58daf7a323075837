#pragma once

#include "linalg/matrix.hpp"

// For conjugate gradients that advance several targets at once, each in a row.
namespace shapejit::ridge {

inline Eigen::ArrayXd dots(const Mat<double>& a, const Mat<double>& b) {
  return a.cwiseProduct(b).rowwise().sum();
}

/// A target that is solved already has 0 / 0.
inline Eigen::VectorXd ratios(const Eigen::ArrayXd& a, const Eigen::ArrayXd& b) {
  return (b > 0).select(a / b, 0);
}

}  // namespace shapejit::ridge
