#pragma once

#include <cstddef>
#include <deque>
#include <span>
#include <vector>

namespace shapejit::series {

/// How many rows at the time step `own` make one at the step `wanted`: exactly 1 if they hardly
/// differ, or if either is unknown. Throws InputError, naming both, if `own` is far longer.
double rows_per_step(double own, double wanted);

/// The step that recordings of these steps are all brought to. It is the slowest one's, or else a
/// model could tell them apart by the frequencies that they have.
double common_step(std::span<const double> steps);

/// Brings evenly spaced rows to another time step as they come, through a Lanczos filter, which
/// also removes what the new step is too long to show. Its bits are the same on every machine.
class Resampler {
 public:
  /// `ratio` is that of rows_per_step().
  Resampler(std::size_t channels, double ratio);

  void add(std::span<const double> row);
  /// No more rows will come, so the last ones can be made.
  void close() { is_closed_ = true; }
  /// Makes the next row, unless that needs more.
  bool next(std::span<double> row);
  /// The given row that is nearest to the last one made, counted from 0.
  std::size_t nearest() const;

 private:
  std::size_t channels_;
  double ratio_;
  std::deque<double> held_;
  std::size_t first_held_ = 0;
  std::size_t added_ = 0;
  std::size_t made_ = 0;
  bool is_closed_ = false;
};

}  // namespace shapejit::series
