#pragma once

#include "pooled/panels.hpp"

namespace shapejit::pooled {

/// Parts, ready for the kernels.
struct Plan {
  explicit Plan(Parts given);

  Parts parts;
  std::vector<PackedPanel> packed;
  std::vector<std::size_t> starts{0};  ///< The first shapelet of each panel, and then their end.
  /// The first panel of each run that has the same windows on the same grid, and then their end.
  std::vector<std::size_t> groups;
  std::vector<std::uint32_t> channels;  ///< Of all panels, in ascending order.
  std::size_t margin = 0;               ///< Half of the greatest span.
};

/// The Manhattan distance that one level of a panel stands for.
inline float level_size(const Panel& panel) {
  return static_cast<float>(2 / panel.steps);
}

void compute_features(const Engine& engine, const Plan& plan, SeriesBatch series,
                      detail::FeatureRows features);

/// Takes a panel, the first of some consecutive windows, and kernels::pool_width levels for each.
using TraceVisitor =
    std::function<void(std::size_t panel, std::size_t first, std::span<const std::int16_t>)>;

/// Shows the distances of the panels from `first` to `end` to all windows.
void trace_panels(const Engine& engine, const Plan& plan, std::size_t first, std::size_t end,
                  const SeriesView& series, const TraceVisitor& visit);

/// As Block::locate.
void locate_features(const Engine& engine, const Plan& plan, std::span<const double> features,
                     std::span<const double> amounts, detail::EvidenceMap& map);

}  // namespace shapejit::pooled
