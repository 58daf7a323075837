#pragma once

#include "block/block.hpp"
#include "convolutions/bank.hpp"

namespace shapejit::convolutions {

struct ConvolutionParts {
  detail::ScaledChannels channels;
  std::vector<Bank> banks;

  void drop_unused_channels();
};

extern const detail::BlockKind block_kind;

std::shared_ptr<const detail::Block> make_block(ConvolutionParts parts);

/// Banks on these channels. The levels of each filter are quantiles of its outputs on one series.
ConvolutionParts sample(const RunOptions& run, SeriesBatch series,
                        std::span<const std::uint32_t> channels, std::size_t banks,
                        std::uint64_t seed);

}  // namespace shapejit::convolutions
