#include "rdst/lengths.hpp"

#include <algorithm>
#include <cmath>

#include "base/fail.hpp"
#include "shapejit/limits.hpp"

namespace shapejit {
namespace {

constexpr std::size_t default_length = 11;

std::size_t in_points(double length, std::size_t min_length) {
  if (length >= 1) return static_cast<std::size_t>(length);
  // The nudge keeps 0.29 of 100 points at 29, although the product rounds to just below that.
  const auto points = static_cast<std::size_t>(length * static_cast<double>(min_length) + 1e-9);
  return std::clamp<std::size_t>(points, 2, limits::max_shapelet_length);
}

}  // namespace

std::vector<std::size_t> requested_lengths(const TransformOptions& options,
                                           std::size_t min_length) {
  std::vector<std::size_t> lengths;
  if (const auto& bounds = options.shapelet_lengths_bounds) {
    const std::size_t least = in_points((*bounds)[0], min_length);
    const std::size_t greatest = in_points((*bounds)[1], min_length);
    if (least > greatest) {
      reject("{} must be in ascending order, not {} and {} points",
             option_named("shapelet_lengths_bounds"), least, greatest);
    }
    const auto all = static_cast<double>(greatest - least + 1);
    const auto kept =
        static_cast<std::size_t>(std::round(all * (1 - options.lengths_bounds_reduction)));
    if (kept <= 1) return {(least + greatest) / 2};
    for (std::size_t i = 0; i < kept; ++i) {
      lengths.push_back(least + (i * (greatest - least) + (kept - 1) / 2) / (kept - 1));
    }
  }
  for (const double length : options.shapelet_lengths)
    lengths.push_back(in_points(length, min_length));
  if (lengths.empty())
    lengths.push_back(std::clamp<std::size_t>(min_length / 2, 2, default_length));
  return lengths;
}

}  // namespace shapejit
