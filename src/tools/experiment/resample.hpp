#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "shapejit/labels.hpp"

// The resamples of tsml-eval and aeon, case for case. Cases are numbered with the test cases after
// the training cases.
namespace shapejit::experiment {

struct Split {
  std::vector<std::size_t> train;
  std::vector<std::size_t> test;
};

/// The classes in the order of their lower-cased text ("1", "10", "2"), as aeon sorts them.
Labels labels_in_text_order(std::span<const std::string> labels);

/// Shuffles each class in turn, and trains on as many of it as the first `train_count` cases hold.
/// Resample 0 is the original split. For regression, all cases have the class 0.
Split resample(std::span<const std::uint32_t> classes, std::size_t train_count, std::uint32_t id);

}  // namespace shapejit::experiment
