#pragma once

#include <optional>
#include <span>

#include "datasets/columns.hpp"

namespace shapejit::datasets {

/// Whether a column of a table to predict holds labels, judged by its first rows and by the
/// training data; or nothing if they leave it open.
std::optional<bool> weigh_label_evidence(std::span<const TextRow> rows, const Columns& columns,
                                         std::size_t column, const TrainingHints& training);

}  // namespace shapejit::datasets
