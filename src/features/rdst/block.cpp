#include "rdst/block.hpp"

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

}  // namespace shapejit::detail
