#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "block/block.hpp"
#include "rdst/plan.hpp"

namespace shapejit {

/// How the work was done, in (window, shapelet) pairs.
struct WorkCounts {
  std::uint64_t screened16 = 0;  ///< Settled by the 16-bit screen and its exact distances.
  std::uint64_t screened32 = 0;
  std::uint64_t direct = 0;
  std::uint64_t repeated = 0;  ///< Left out of a screen, as copies of an earlier window.
  std::uint64_t skipped = 0;   ///< Left out, as beyond an envelope.
  std::array<std::uint64_t, 2> by_layout{};  ///< Estimated, in each kernels::Layout.
  std::uint64_t in_one_pass = 0;             ///< Estimated as their windows were prepared.
  std::uint64_t laid_out = 0;  ///< Exact distances to windows that were laid out first.

  void operator+=(const WorkCounts& other) {
    screened16 += other.screened16;
    screened32 += other.screened32;
    direct += other.direct;
    repeated += other.repeated;
    skipped += other.skipped;
    in_one_pass += other.in_one_pass;
    laid_out += other.laid_out;
    for (std::size_t i = 0; i < by_layout.size(); ++i) by_layout[i] += other.by_layout[i];
  }
};

/// Writes a row of features for each series, which must have passed the checks.
WorkCounts compute_features(const Engine& engine, const detail::TransformPlan& plan,
                            SeriesBatch series, detail::FeatureRows features);

/// As Block::locate.
void locate_features(const Engine& engine, const detail::TransformPlan& plan,
                     std::span<const double> features, std::span<const double> amounts,
                     detail::EvidenceMap& map);

std::vector<double> compute_profile(const Engine& engine, const detail::TransformPlan& plan,
                                    std::size_t shapelet, SeriesView series);

}  // namespace shapejit
