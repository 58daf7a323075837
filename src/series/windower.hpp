#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "series/resampler.hpp"

namespace shapejit::series {

/// Fills NaNs along the line between their neighbours, or with the nearest value at either end.
/// There must be a value.
void interpolate_gaps(std::span<double> values);

/// Turns the rows of one stretch of a recording into series as they come: it fills their gaps,
/// brings them to another time step, and cuts them. Training, prediction and scans all use it.
class Windower {
 public:
  /// In rows at the new time step. A length of 0 makes the whole stretch one series.
  struct Shape {
    std::size_t length = 0;
    std::size_t step = 0;
  };
  /// In the rows that were given, from 0.
  struct Window {
    std::size_t length = 0;  ///< Its own points.
    std::size_t first = 0;
    std::size_t end = 0;
    /// It speaks for the rows from here to the next window's claim: those around its middle.
    std::size_t claim = 0;
  };

  /// `ratio` is that of rows_per_step().
  Windower(std::size_t channels, Shape shape, double ratio);

  /// NaN is a missing value. Its row is held back until the channel has a value again.
  void add(std::span<const double> row);
  /// No more rows will come. Returns a channel that had no value at all, and then there is no
  /// window.
  std::optional<std::size_t> close();
  /// The length of the next window, or 0 if that needs more rows.
  std::size_t ready() const;
  /// Appends the next window to `values`, channel after channel, unless that needs more rows.
  std::optional<Window> next(std::vector<double>& values);

  /// No later window refers to a row before this one.
  std::size_t first_needed() const { return given_row(start_); }
  std::size_t bytes() const { return sizeof(double) * (waiting_.size() + rows_.size()); }

 private:
  void fill(std::size_t channel, std::size_t end, double right);
  void release();
  void take(std::span<const double> rows);
  std::size_t given_row(std::size_t row) const;

  struct Known {
    std::size_t end = 0;  ///< The channel has no gap before this row.
    double value = 0;     ///< The last one.
  };

  std::size_t channels_;
  Shape shape_;
  double ratio_;
  std::optional<Resampler> resampler_;
  std::vector<Known> known_;
  std::vector<double> waiting_;  ///< The given rows from `released_` on.
  std::size_t released_ = 0;
  std::size_t added_ = 0;
  std::vector<double> rows_;  ///< Those at the new step, from `dropped_` on.
  std::size_t dropped_ = 0;
  std::size_t start_ = 0;  ///< Of the next window.
  bool is_closed_ = false;
};

}  // namespace shapejit::series
