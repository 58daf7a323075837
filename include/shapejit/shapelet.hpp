#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

namespace shapejit {

/// Where a shapelet was taken from.
struct ShapeletOrigin {
  std::size_t series = 0;  ///< An index into the training series.
  std::size_t start = 0;
  std::optional<std::uint32_t> class_index;

  bool operator==(const ShapeletOrigin&) const = default;
};

struct Shapelet {
  /// length() values for each of `channels`, channel after channel; z-normalized if `normalized`.
  std::vector<double> values;
  std::vector<std::uint32_t> channels;  ///< Ascending.
  std::size_t dilation = 1;
  double threshold = 0;
  bool normalized = false;
  std::optional<ShapeletOrigin> origin;
  /// Window p, and the start p of an origin, begin at the point p − padding. It is 0 in RDST.
  std::size_t padding = 0;
  /// Only every so many windows are compared, and each stands for those up to the next.
  std::size_t stride = 1;
  std::size_t smoothing = 1;  ///< Each value of a window is the mean of so many points.

  std::size_t length() const { return channels.empty() ? 0 : values.size() / channels.size(); }
  /// The number of points from a window's first to its last.
  std::size_t span() const { return (length() - 1) * dilation + 1; }

  bool operator==(const Shapelet&) const = default;
};

/// Something that is taken of a shapelet's distances to the windows of a series. Each is a feature.
struct Statistic {
  std::string_view name;
  std::string_view title;  ///< For a plot's axis.
  double presence;         ///< 1 if it grows as the pattern shows more, -1 if it shrinks, or 0.
  double (*of)(std::span<const double> distances, double threshold);
};

}  // namespace shapejit
