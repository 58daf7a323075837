#pragma once

#include "model/learning.hpp"
#include "model/probabilities.hpp"
#include "ridge/exact_ridge.hpp"
#include "support/problems.hpp"

namespace shapejit::ridge {

using namespace model;

inline RidgeFit exact_fit(Matrix features, const RidgeProblem& problem, unsigned threads = 1) {
  const RunOptions run{.threads = threads};
  return fit_exact_ridge({run, "ridge"}, mapped(features), problem);
}

}  // namespace shapejit::ridge
