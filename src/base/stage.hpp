#pragma once

#include <cstddef>
#include <initializer_list>
#include <string_view>

#include "base/parallel.hpp"
#include "shapejit/run_options.hpp"

namespace shapejit {

/// A stretch of one stage's progress. Work of many steps gives each a part, so that the caller sees
/// the stage run from 0 to 1 once. The options and the name must outlive it.
class Stage {
 public:
  Stage(const RunOptions& run, std::string_view name)
      : run_(&run), name_(name), threads_(run.threads) {}

  /// `from` and `to` are shares of this stretch.
  Stage part(double from, double to) const;
  Stage step(std::size_t index, std::size_t count) const;
  /// Stays on the calling thread unless the work has enough arithmetic to pay for waking others.
  Stage sized_for(double operations) const;
  Stage with_at_most(unsigned threads) const;

  unsigned threads() const { return threads_; }
  /// Options under which any progress is reported as that of this stretch.
  RunOptions options() const;

  /// Also gives the caller a chance to cancel.
  void report(double fraction) const;
  void for_each(std::size_t count, const ParallelTask& task) const;
  /// For steps that each keep to one thread, and report no progress.
  void side_by_side(std::initializer_list<std::function<void()>> steps) const;

 private:
  double at(double fraction) const;

  const RunOptions* run_;
  std::string_view name_;
  unsigned threads_;
  double from_ = 0;
  double to_ = 1;
};

}  // namespace shapejit
