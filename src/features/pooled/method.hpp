#pragma once

#include <array>

#include "block/method.hpp"
#include "pooled/parts.hpp"

namespace shapejit::pooled {

/// Some of the shapelets of a member.
struct Share {
  View view;
  Kind kind;  ///< Its count of shapelets is a share.
};

inline constexpr std::array<Share, 6> usual_shares{{{View::raw, {11, false, 1}},
                                                    {View::raw, {11, true, 1}},
                                                    {View::raw, {5, false, 1}},
                                                    {View::difference, {11, false, 1}},
                                                    {View::difference, {11, true, 1}},
                                                    {View::hilbert, {11, false, 1}}}};

/// `count` shapelets, with a block for each view. They are on these channels, or else on all.
detail::FeatureSet sample_shares(const Engine& engine, SeriesBatch series,
                                 std::span<const std::uint32_t> classes,
                                 std::span<const Share> shares, std::size_t count,
                                 std::uint64_t seed, std::span<const std::uint32_t> only = {});

PooledOptions options_from(const Json& given);
const detail::Method& method();

}  // namespace shapejit::pooled
