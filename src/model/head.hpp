#pragma once

#include <memory>
#include <vector>

#include "model/rounded_weights.hpp"
#include "shapejit/linear_model.hpp"

namespace shapejit::forest {
struct Forest;
}

namespace shapejit::model {

struct Head {
  LinearModel linear;
  double temperature = 1;
  double held_out_accuracy = 0;
  std::vector<double> atypicalities = {};  ///< Only in saved models: see atypicality().
  std::vector<double> deviations = {};     ///< Of each bounded feature. Empty means 1.
  /// The very weights of `linear`, if the model scores in integers.
  std::shared_ptr<const RoundedWeights> rounded = {};
  std::shared_ptr<forest::Forest> forest = {};  ///< With one, `linear` is empty.

  /// What one deviation of a feature adds to an output.
  double weight(std::size_t output, std::size_t j) const {
    return linear.weights(output, j) * (deviations.empty() ? 1 : deviations[j]);
  }
};

}  // namespace shapejit::model
