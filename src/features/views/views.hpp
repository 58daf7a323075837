#pragma once

#include <cstddef>
#include <vector>

#include "base/buffer.hpp"
#include "base/stage.hpp"
#include "shapejit/matrix.hpp"
#include "shapejit/series.hpp"
#include "shapejit/view.hpp"

namespace shapejit::views {

/// A view, with what it has learned of the training series.
struct FittedView {
  View kind = View::raw;
  PeriodogramScale periodogram;

  static FittedView fit(View kind, SeriesBatch series);
  /// Throws InputError unless fit() could have given it.
  void check() const;
  /// The number of points that it has of a series of this length.
  std::size_t length_of(std::size_t length) const;

  /// So many consecutive channels of the view show each channel of a series.
  std::size_t bands() const;
  ViewLayout layout() const;
  /// The channels of the view that show these,
  std::vector<std::uint32_t> channels_of(std::span<const std::uint32_t> channels) const;
  /// and those of a series that these channels of the view show. Both are ascending.
  std::vector<std::uint32_t> sources_of(std::span<const std::uint32_t> channels) const;

  /// Moves amounts on the points of the view to those of the series. Frequencies have no place
  /// there.
  void trace_back(const Matrix& seen, Matrix& series) const;

  bool operator==(const FittedView&) const = default;
};

inline constexpr std::size_t view_count = 7;

/// Series as a view shows them. The raw view copies nothing.
class ViewedSeries {
 public:
  /// If some of the view's channels are named, the others' values are undefined.
  ViewedSeries(const Stage& stage, const FittedView& view, SeriesBatch series,
               std::span<const std::uint32_t> only = {});
  ViewedSeries(const ViewedSeries&) = delete;
  ViewedSeries& operator=(const ViewedSeries&) = delete;

  SeriesBatch series() const { return series_; }

 private:
  Buffer<double> values_;
  std::vector<SeriesView> series_;
};

}  // namespace shapejit::views
