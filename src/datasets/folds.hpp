#pragma once

#include "shapejit/evaluation.hpp"

namespace shapejit::datasets {

/// Some of the series, with their labels and places. `views` are those of `data`.
Dataset select_series(const Dataset& data, SeriesBatch views, std::span<const std::size_t> indices);

}  // namespace shapejit::datasets
