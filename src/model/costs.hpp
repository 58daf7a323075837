#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "shapejit/matrix.hpp"

// Deciding by what it costs to miss each class: the answer is the class whose cost times its
// probability is greatest, and the first of several such. The probabilities stay as they are.
namespace shapejit::model {

/// Plain data.
struct Costs {
  std::vector<double> values = {};  ///< One for each class, or none if all are the same.
  std::string metric = {};          ///< That they were tuned for, or empty if they were given.

  /// Throws InputError for a metric that is unknown, or values that do not suit these classes.
  void check(std::span<const std::string> class_names) const;
  /// The probabilities times the costs, scaled so that each row adds up to 1 again.
  Matrix weighed(Matrix probabilities) const;
};

/// The costs under which held-out probabilities have the best value of a metric. The least is 1.
Costs tune_costs(const std::string& metric, const Matrix& probabilities,
                 std::span<const std::uint32_t> truth, std::span<const double> weights);

}  // namespace shapejit::model
