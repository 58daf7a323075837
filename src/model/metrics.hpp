#pragma once

#include <span>
#include <string>
#include <vector>

namespace shapejit::model {

/// For each label, the index of the name of its class, or names.size() if there is none.
std::vector<std::size_t> classes_among(std::span<const std::string> names,
                                       std::span<const std::string> labels);

struct Errors {
  double root_mean_square = 0;
  double mean_absolute = 0;
};

Errors errors_of(std::span<const double> predicted, std::span<const double> truth);

}  // namespace shapejit::model
