#include "model/metrics.hpp"

#include <cmath>

#include "shapejit/labels.hpp"

namespace shapejit::model {

std::vector<std::size_t> classes_among(std::span<const std::string> names,
                                       std::span<const std::string> labels) {
  std::vector<std::string> all(labels.begin(), labels.end());
  all.insert(all.end(), names.begin(), names.end());
  const Labels merged = Labels::from_text(all);
  std::vector<std::size_t> name_of(merged.names.size(), names.size());
  for (std::size_t k = 0; k < names.size(); ++k) name_of[merged.classes[labels.size() + k]] = k;
  std::vector<std::size_t> classes(labels.size());
  for (std::size_t i = 0; i < labels.size(); ++i) classes[i] = name_of[merged.classes[i]];
  return classes;
}

Errors errors_of(std::span<const double> predicted, std::span<const double> truth) {
  const auto count = static_cast<double>(truth.size());
  double norm = 0;
  double mean = 0;
  for (std::size_t i = 0; i < truth.size(); ++i) {
    norm = std::hypot(norm, predicted[i] - truth[i]);
    mean += std::abs(predicted[i] - truth[i]) / count;
  }
  return {norm / std::sqrt(count), mean};
}

}  // namespace shapejit::model
