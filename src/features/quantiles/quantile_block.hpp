#pragma once

#include "block/block.hpp"

namespace shapejit::quantiles {

extern const detail::BlockKind block_kind;

/// Interval quantiles of these channels and, with `differences`, of their slopes and curvatures.
/// The intervals are as deep as `most_columns` allows.
std::shared_ptr<const detail::Block> of_intervals(SeriesBatch series,
                                                  std::span<const std::uint32_t> channels,
                                                  bool differences, std::size_t most_columns);

/// One feature for each of these channels: its value in the middle of the series.
std::shared_ptr<const detail::Block> of_facts(SeriesBatch series,
                                              std::span<const std::uint32_t> channels);

}  // namespace shapejit::quantiles
