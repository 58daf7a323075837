#pragma once

#include "shapejit/labels.hpp"

namespace shapejit {

/// Indices into `names`, in the order in which Labels::from_text would put them.
std::vector<std::uint32_t> class_order(std::span<const std::string> names);

/// What labels that are numbers stand for, by how seldom they repeat.
enum class LabelUse {
  classes,
  perhaps_targets,  ///< Whole numbers: they are taken as classes, but deserve a warning.
  likely_targets,   ///< They are taken as targets, unless the caller asks for classes.
  targets,          ///< Even a caller who asks for classes has most likely made a mistake.
};

LabelUse judge_labels(std::vector<double> labels);
LabelUse judge_labels(std::span<const std::string> labels);

}  // namespace shapejit
