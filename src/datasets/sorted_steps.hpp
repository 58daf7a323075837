#pragma once

#include "datasets/long_table.hpp"

namespace shapejit::datasets {

/// Rows in memory: recording after recording, in the order of their first rows, and each in time
/// order. Rows of one time keep their order.
class SortedSteps : public StepSource {
 public:
  /// Reads all of `steps`, and warns of repeated times.
  SortedSteps(StepSource& steps, const ReadOptions& options);

  bool next(Step& step) override;

  std::size_t size() const { return rows_.size(); }
  std::uint64_t bytes() const {
    return size() * (sizeof(Entry) + 8 + 8 * channels) + time_texts_.size();
  }
  Step operator[](std::size_t index) const;
  /// The index after the last row of the recording that has this one.
  std::size_t end_of_recording(std::size_t index) const;
  double time_step(std::size_t first, std::size_t end, double near = 0) const;
  /// Between different times of one recording; 0 if there are none.
  double median_step() const { return median_step_; }

 private:
  struct Entry {
    std::uint32_t recording;
    std::uint32_t label;
    double time;
    std::size_t place;  ///< In the file's order.
    std::size_t line;
  };

  void measure_steps(bool was_sorted, const ReadOptions& options);

  std::vector<Entry> rows_;
  std::vector<std::pair<std::string, std::string>> recordings_;  ///< The id and the group.
  std::vector<std::string> labels_;
  std::vector<double> values_;
  std::string time_texts_;
  std::vector<std::size_t> time_ends_{0};
  double median_step_ = 0;
  std::size_t next_ = 0;
};

/// The time step that these steps between rows show: their mean without pauses, which neither
/// jitter nor rounded times move as they do the median. It is `near` if they are too uneven to show
/// another.
double time_step_of(std::vector<double> steps, double near = 0);

/// A longer step in time is a gap.
inline double gap_limit(const ReadOptions& options, double median_step) {
  return options.max_gap > 0 ? options.max_gap : 5 * median_step;
}

}  // namespace shapejit::datasets
