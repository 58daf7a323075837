#include "block/shapelet_block.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace shapejit::detail {

const Statistic least_distance{
    "distance", "least distance", -1,
    [](std::span<const double> distances, double) { return std::ranges::min(distances); }};

const Statistic best_position{"position", "position", 0,
                              [](std::span<const double> distances, double) -> double {
                                return std::ranges::min_element(distances) - distances.begin();
                              }};

const Statistic occurrences{
    "count", "occurrences", 1, [](std::span<const double> distances, double threshold) -> double {
      return std::ranges::count_if(distances, [=](double d) { return d < threshold; });
    }};

const Statistic shortfall{"shortfall", "shortfall", 1,
                          [](std::span<const double> distances, double threshold) {
                            double sum = 0;
                            for (const double distance : distances)
                              sum += std::max(threshold - distance, 0.0);
                            return sum / static_cast<double>(distances.size());
                          }};

void ShapeletBlock::name_columns(std::size_t shapelets_before,
                                 std::vector<std::string>& names) const {
  for (std::size_t i = 0; i < size(); ++i) {
    for (const Statistic* statistic : statistics())
      names.push_back(fmt::format("shapelet{}_{}", shapelets_before + i, statistic->name));
  }
}

std::vector<double> ShapeletBlock::onsets() const {
  std::vector<double> all(columns());
  const auto own = statistics();
  for (std::size_t j = 0; j < all.size(); ++j) all[j] = faintness() * own[j % own.size()]->presence;
  return all;
}

void save_origin(ChunkWriter& out, const ShapeletOrigin& origin) {
  out.integer(origin.series);
  out.integer(origin.start);
  out.flag(origin.class_index.has_value());
  if (origin.class_index) out.integer(*origin.class_index);
}

ShapeletOrigin load_origin(ChunkReader& in) {
  ShapeletOrigin origin{in.integer(), in.integer()};
  if (in.flag()) origin.class_index = in.small_integer();
  return origin;
}

}  // namespace shapejit::detail
